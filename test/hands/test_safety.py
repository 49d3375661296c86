"""Only what is seen is reported, and an id stays with its hand."""

from dataclasses import replace

import numpy as np
import pytest
from support import SEED, error_mm, follow, staged

from hand_pose_tracking import HandTracker
from hand_pose_tracking.evaluation.hand_experiments import occluded
from hand_pose_tracking.evaluation.real_hands import KINECT2, frames_in
from hand_pose_tracking.synthetic.staged import filmed, staged_scene


@pytest.fixture(scope="module")
def kinect2(data):
    return list(frames_in(data / "hands/kinect2"))


@pytest.fixture(scope="module")
def boxes(shared_tracker, kinect2):
    """The raised hand's least and most pixel, from frame 12 on."""
    pixels = [KINECT2.project(hands[0].joints) for hands in play(shared_tracker, kinect2[12:])]
    return {n: (each.min(0), each.max(0)) for n, each in enumerate(pixels, 12)}


def play(tracker, frames, camera=KINECT2):
    tracker.reset()
    return [tracker.update(depth, camera, number / 30) for number, depth in enumerate(frames)]


def behind_a_board(depth, least, most):
    (left, top), (right, bottom), depth = (
        (least - 20).astype(int),
        (most + 20).astype(int),
        depth.copy(),
    )
    depth[max(top, 0) : bottom, max(left, 0) : right] = 450
    return depth


@pytest.mark.parametrize("start", range(24, 226, 10))
def test_a_hand_behind_a_board_is_not_reported_and_keeps_its_id(tracker, kinect2, boxes, start):
    covered = [behind_a_board(kinect2[n], *boxes[n]) for n in range(start, start + 9)]
    found = play(tracker, kinect2[start - 10 : start] + covered + kinect2[start + 9 : start + 14])
    assert found[11:19] == [[]] * 8
    assert [(hand.id, hand.side) for hand in found[9] + found[-1]] == [(0, "left")] * 2


@pytest.mark.parametrize("start", range(30, 226, 15))
def test_the_other_hand_after_a_gap_is_another_hand(tracker, kinect2, start):
    mirrored = [depth[:, ::-1] for depth in kinect2[start : start + 10]]
    found = play(tracker, kinect2[start - 15 : start] + [0 * kinect2[0]] * 6 + mirrored)
    names = [[(hand.id, hand.side) for hand in hands] for hands in found]
    assert names[14] == [(0, "left")] and names[15:21] == [[]] * 6
    assert names[21] in ([], [(1, "right")]) and names[22:] == [[(1, "right")]] * 9


@pytest.mark.parametrize("edge", ["left", "right", "top", "bottom"])
@pytest.mark.parametrize("share", [0.2, 0.35, 0.5])
def test_a_hand_cut_by_the_edge_has_its_side_or_is_not_reported(
    tracker, kinect2, boxes, edge, share
):
    axis, wrong, others = edge in ("top", "bottom"), 0, 0
    for number, (least, most) in boxes.items():
        depth, corner = kinect2[number], np.zeros(2, int)
        keep = [slice(None)] * 2
        if edge in ("left", "top"):
            corner[int(axis)] = (least + share * (most - least))[int(axis)]
            keep[not axis] = slice(corner[int(axis)], None)
        else:
            keep[not axis] = slice(int((most - share * (most - least))[int(axis)]))
        hands = tracker.update(depth[tuple(keep)], KINECT2.window(*corner.tolist()), number / 30)
        wrong += any(hand.side != "left" for hand in hands)
        others += any(hand.position[2] > 1 for hand in hands)
    assert wrong <= 0.01 * len(boxes) and not others


def test_hands_come_and_go_at_the_same_times_at_any_rate(tracker):
    """The right hand is hidden for a time that its id outlasts, then the left for a longer one."""
    scene = staged_scene(SEED, 270, 2, 90, pace=2)
    frames, times = list(filmed(scene, (424, 240), 90)), {}
    for number, frame in enumerate(frames):
        for hand, hidden in enumerate([(45, 72), (110, 200)]):
            if hidden[0] <= number < hidden[1]:
                pixels = frame.depth.camera.project(frame.joints[hand])
                covered = behind_a_board(frame.depth.pixels, pixels.min(0) + 8, pixels.max(0) - 8)
                frames[number] = replace(frame, depth=replace(frame.depth, pixels=covered))
    for rate in (15, 30, 90):
        tracker.reset()
        chosen, last, times[rate] = frames[:: 90 // rate], set(), {}
        for frame, hands in zip(chosen, follow(tracker, chosen), strict=True):
            now = {(hand.side, hand.id > 1) for hand in hands}
            for name in now ^ last:
                times[rate].setdefault(name, []).append(frame.stamp)
            last = now
    counts = {("right", False): 3, ("left", False): 2, ("left", True): 1}
    for rate in (15, 30, 90):
        assert {name: len(each) for name, each in times[rate].items()} == counts
        for name, each in times[rate].items():
            np.testing.assert_allclose(each, times[15][name], atol=1.01 / 15)


def test_a_partly_covered_hand_is_tracked_and_its_hidden_joints_are_marked(tracker):
    frames = list(staged())
    clear = follow(tracker, frames)[-1][0]
    row = int(frames[-1].depth.camera.project(clear.joints[9])[1]) - 8
    for n in range(6, 12):
        pixels = frames[n].depth.pixels.copy()
        pixels[:row] = 450
        frames[n] = replace(frames[n], depth=replace(frames[n].depth, pixels=pixels))
    tracker.reset()
    hands = [hand for (hand,) in follow(tracker, frames)]
    hidden = frames[-1].depth.camera.project(frames[-1].joints[0])[:, 1] < row
    assert {hand.id for hand in hands} == {0} and 3 < hidden.sum() < 15
    loss = clear.joint_confidence - hands[-1].joint_confidence
    assert loss[hidden].mean() > loss[~hidden].mean() + 0.1


@pytest.mark.parametrize(("seconds", "shown"), [(0, 0), (0.11, 3)])
def test_a_hand_is_predicted_through_a_gap_only_as_long_as_asked(seconds, shown):
    frames = list(staged())
    frames[6:] = [
        replace(f, depth=replace(f.depth, pixels=np.minimum(f.depth.pixels, 400)))
        for f in frames[6:]
    ]
    found = follow(HandTracker(predict_seconds=seconds), frames)[6:]
    assert [len(hands) for hands in found] == [1] * shown + [0] * (6 - shown)


def test_with_prediction_a_hand_lasts_through_being_covered():
    frames, rng = list(staged()), np.random.default_rng(0)
    frames[6:8] = [
        replace(f, depth=occluded(rng, f.depth, f.joints[0].mean(0))) for f in frames[6:8]
    ]
    hands = [found for (found,) in follow(HandTracker(predict_seconds=0.5), frames)]
    assert {hand.id for hand in hands} == {0}
    assert error_mm(hands[7].joints, frames[7].joints[0]) < 25
    assert hands[7].joint_confidence.mean() < hands[5].joint_confidence.mean()


def test_an_id_is_not_given_again_when_the_stamps_jump(tracker):
    assert [follow(tracker, staged()[:2])[-1][0].id for _ in range(3)] == [0, 1, 2]
