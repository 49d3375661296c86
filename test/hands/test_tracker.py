from dataclasses import replace

import numpy as np
import pytest
from support import error_mm, follow, staged

from hand_pose_tracking import Camera, HandTracker, InputError
from hand_pose_tracking.evaluation.confidence import confidence_check
from hand_pose_tracking.evaluation.steadiness import steadiness
from hand_pose_tracking.hands import side
from hand_pose_tracking.hands.detect import search
from hand_pose_tracking.hands.detect.locator import Locator
from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.synthetic.staged import filmed, staged_scene
from hand_pose_tracking.training.export import export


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
    looks, home_in = [], Locator.home_in
    monkeypatch.setattr(search, "DETECTOR_LOGIT", -20)
    monkeypatch.setattr(Locator, "home_in", lambda *a, **k: looks.append(a) or home_in(*a, **k))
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


@pytest.mark.parametrize(("rate", "least", "most"), [(30, 29, 29), (90, 10, 18)])
def test_a_fast_camera_s_frames_are_not_all_searched(tracker, monkeypatch, rate, least, most):
    frames, looks, home_in = (
        list(filmed(staged_scene(5, 30, 1, rate), rate=rate)),
        [],
        Locator.home_in,
    )

    def counted(*arguments, least=1):
        looks.extend([arguments] * (least == 1))
        return home_in(*arguments, least)

    monkeypatch.setattr(Locator, "home_in", counted)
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
    def is_right_after(frame, count):
        evidence = side.SideEvidence()
        evidence.add(side.MOST, 1)
        for _ in range(count):
            evidence.add(frame, 1 / 30)
        return evidence.right

    assert is_right_after(-3, 1000) and not is_right_after(-8, 35)


def test_the_crop_s_geometry_is_the_weights_own(tmp_path):
    weights, path = open_weights("paper_cnn"), tmp_path / "wide.safetensors"
    card = {key: value for key, value in vars(weights).items() if key != "path"}
    export(
        network_of(weights),
        card | {"preprocessing": card["preprocessing"] | {"crop_metres": 0.3}},
        path,
    )
    (crop,) = HandTracker(path).finder.update(staged()[0].depth, 0)
    assert crop.cube.edge == 0.3
    with pytest.raises(InputError, match="same model"):
        HandTracker().estimator.update([crop], 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_confidence": 50}, "from 0 to 1"),
        ({"predict_seconds": float("nan")}, "0 or more"),
        ({"locator": "hand_detector"}, "hand_locator is needed"),
    ],
)
def test_a_bad_setting_is_named(options, words):
    with pytest.raises(InputError, match=words):
        HandTracker(**options)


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
