from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from support import error_mm, follow, staged

from hand_pose_tracking import Camera, HandTracker, InputError
from hand_pose_tracking.evaluation.confidence import confidence_check
from hand_pose_tracking.evaluation.hand_experiments import occluded
from hand_pose_tracking.evaluation.steadiness import steadiness
from hand_pose_tracking.hands import track as estimator
from hand_pose_tracking.hands.detect import finder, search
from hand_pose_tracking.synthetic.staged import filmed, staged_scene


def test_the_first_frame_already_gives_both_hands(tracker):
    frame = staged(hands=2)[0]
    (hands,) = follow(tracker, [frame])
    by_side = {hand.side: hand for hand in hands}
    assert error_mm(by_side["right"].joints, frame.joints[0]) < 15
    assert error_mm(by_side["left"].joints, frame.joints[1]) < 15
    assert 1 >= hands[0].confidence >= hands[1].confidence > 0.5


@pytest.mark.parametrize(
    ("model", "limit"), [("dense_rnn", 10), ("detection_rnn", 22), ("cascade_rnn", 22)]
)
def test_every_model_follows_a_hand(model, limit):
    frames = staged(20)
    hands = [found for (found,) in follow(HandTracker(model), frames)]
    assert {(hand.id, hand.side) for hand in hands} == {(0, "right")}
    assert (
        error_mm(np.array([h.joints for h in hands]), np.array([f.joints[0] for f in frames]))
        < limit
    )


def test_nobody_s_hands_are_no_hands(tracker):
    assert follow(tracker, staged(hands=0)) == [[]] * 12


def test_clutter_is_looked_at_again_only_after_a_while(tracker, monkeypatch):
    looks, home_in = [], search.home_in
    monkeypatch.setattr(search, "DETECTOR_LOGIT", -20)
    monkeypatch.setattr(search, "home_in", lambda *a, **k: looks.append(a) or home_in(*a, **k))
    counts = []
    for stamp in (0, 0.4, 0.8):
        looks.clear()
        assert follow(tracker, [replace(staged(hands=0)[0], stamp=stamp)]) == [[]]
        counts.append(len(looks))
    assert counts[0] == counts[2] > counts[1]


def test_max_hands_is_kept():
    assert {len(hands) for hands in follow(HandTracker(max_hands=1), staged(hands=2))} == {1}


def test_a_second_hand_is_taken_up_while_the_first_is_followed(tracker):
    found = follow(tracker, staged(20)[:5] + staged(20, 2)[5:])
    assert (len(found[4]), len(found[-1])) == (1, 2)


def test_a_lost_hand_is_found_again_under_its_id(tracker):
    frames = staged()
    blank = [replace(f, depth=replace(f.depth, pixels=0 * f.depth.pixels)) for f in frames[4:7]]
    ids = [
        [hand.id for hand in hands] for hands in follow(tracker, frames[:4] + blank + frames[7:])
    ]
    assert ids == [[0]] * 4 + [[]] * 3 + [[0]] * 5


def test_a_hand_lasts_through_being_covered(tracker):
    frames, rng = list(staged()), np.random.default_rng(0)
    frames[6:8] = [
        replace(f, depth=occluded(rng, f.depth, f.joints[0].mean(0))) for f in frames[6:8]
    ]
    hands = [found for (found,) in follow(tracker, frames)]
    assert {hand.id for hand in hands} == {0}
    assert error_mm(hands[7].joints, frames[7].joints[0]) < 25
    assert hands[7].joint_confidence.mean() < hands[5].joint_confidence.mean()


@pytest.mark.parametrize(("seen", "shown"), [(1, 0), (4, 2), (7, 4)])
def test_a_covered_hand_is_shown_no_longer_than_it_was_seen(tracker, seen, shown):
    frames = list(staged())[: seen + 4]
    frames[seen:] = [
        replace(f, depth=replace(f.depth, pixels=np.minimum(f.depth.pixels, 400)))
        for f in frames[seen:]
    ]
    assert shown <= sum(map(len, follow(tracker, frames)[seen:])) < seen


@pytest.mark.parametrize(("rate", "least", "most"), [(30, 29, 29), (90, 10, 18)])
def test_a_fast_camera_s_frames_are_not_all_searched(tracker, monkeypatch, rate, least, most):
    frames, looks, home_in = (
        list(filmed(staged_scene(5, 30, 1, rate), rate=rate)),
        [],
        finder.home_in,
    )

    def counted(*arguments):
        looks.append(arguments)
        return home_in(*arguments)

    monkeypatch.setattr(finder, "home_in", counted)
    joints = np.array([hand.joints for (hand,) in follow(tracker, frames)])
    assert least <= len(looks) <= most
    assert error_mm(joints, np.array([frame.joints[0] for frame in frames])) < 10


def test_stamps_that_come_too_fast_lose_no_hand(tracker):
    frames = list(filmed(staged_scene(5, 30, 1, pace=0.2)))
    joints = [
        np.array([hand.joints for (hand,) in follow(tracker, stamped)])
        for stamped in (frames, [replace(f, stamp=f.stamp / 30) for f in frames])
    ]
    assert error_mm(*joints) < 3


def test_a_side_outlasts_ambiguous_views_but_not_clear_ones():
    def after(frame, count):
        return reduce(estimator._weighed, [frame] * count, estimator.MOST_EVIDENCE)

    assert after(-3, 1000) == estimator.MOST_EVIDENCE
    assert after(-8, 35) < -estimator.CHANGE_OF_MIND


def test_a_loop_gives_the_same_joints_again(tracker):
    first, second = ([hands[0].joints for hands in follow(tracker, staged())] for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_error_falls_as_confidence_rises_and_hidden_joints_score_lower(tracker):
    *errors, seen, hidden = confidence_check(tracker).values()
    assert errors == sorted(errors, reverse=True)
    assert hidden < seen


def test_a_still_hand_is_steady_and_a_moving_one_does_not_lag(tracker):
    figures = steadiness(tracker)
    assert figures["jitter_mm"] < 1 and figures["lag_frames"] < 1 and not figures["missed"]


def test_changing_a_result_does_not_change_the_track(tracker):
    expected = follow(tracker, staged()[:2])[1][0].joints
    follow(tracker, staged()[:1])[0][0].joints[:] = 0
    np.testing.assert_array_equal(follow(tracker, staged()[1:2])[0][0].joints, expected)


CAMERA = Camera(500, 500, 320, 240)


@pytest.mark.parametrize(
    ("depth", "camera", "stamp", "words"),
    [
        (np.zeros((480, 640, 3), np.uint8), CAMERA, 0, "colour"),
        (np.zeros((480, 640), np.int64), CAMERA, 0, "uint16"),
        (np.zeros((0, 0), np.uint16), CAMERA, 0, "empty"),
        (np.broadcast_to(np.uint16(0), (9000, 9000)), CAMERA, 0, "limit"),
        (np.full((480, 640), 700, np.float32), CAMERA, 0, "not metres"),
        (np.zeros((480, 640), np.uint16), Camera(0.5, 0.5, 0.5, 0.5), 0, "in pixels"),
        (np.zeros((480, 640), np.uint16), (500, 500, 320, 240), 0, "Camera"),
        (np.zeros((480, 640), np.uint16), CAMERA, float("nan"), "stamp"),
        (None, CAMERA, 0, "numpy array"),
    ],
)
def test_bad_input_names_its_cause(tracker, depth, camera, stamp, words):
    with pytest.raises(InputError, match=words):
        tracker.update(depth, camera, stamp)


def test_noise_of_any_size_gives_finite_results_or_none(tracker):
    rng = np.random.default_rng(0)
    for number in range(40):
        height, width = rng.integers(1, 300, 2)
        depth = rng.choice([0, np.nan, np.inf, -1, 0.05, 0.6, 0.62, 3], (height, width))
        hands = tracker.update(depth, Camera(200, 200, width / 2, height / 2), number / 30)
        assert all(np.isfinite(hand.joints).all() for hand in hands)
