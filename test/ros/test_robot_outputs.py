"""What a robot is driven by: palm frames, joint states and gestures."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import error_mm, follow, staged

from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.messages import array_of, nanoseconds_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.convert import kind
from hand_pose_tracking.ros.crop_messages import CANDIDATES, CROPS

SCENE = [replace(frame, stamp=frame.stamp + 1) for frame in staged(hands=2)]


def listening(rig, **topics):
    """What is heard on each topic, once the tracker node knows of the listener."""
    heard = [rig.listen(name, topic) for topic, name in topics.items()]
    assert rig.spin(30, lambda: rig.exchange(frame_of(SCENE[0])) and all(heard))
    rig.connect(frame_of(SCENE[0]))
    for messages in heard:
        messages.clear()
    return heard


def test_joint_states_and_gestures_are_the_api_s(rig, tracker):
    *states, gestures = listening(
        rig,
        **{f"{side}_hand/joint_states": "sensor_msgs/msg/JointState" for side in ("left", "right")},
        gestures="hand_pose_tracking/msg/GestureArray",
    )
    for frame in SCENE:
        rig.exchange(frame_of(frame))
    last, hands = frame_of(SCENE[-1]).nanoseconds, follow(tracker, SCENE)[-1]
    assert rig.spin(5, lambda: all(nanoseconds_of(h[-1]) == last for h in (*states, gestures)))
    for side, heard in zip(("left", "right"), states, strict=True):
        (hand,) = (hand for hand in hands if hand.side == side)
        assert dict(zip(heard[-1].name, heard[-1].position, strict=True)) == hand.angles
    assert len(gestures) == len(SCENE)
    told = [(g.side, g.gesture, g.body_id) for g in gestures[-1].gestures]
    assert told == [(hand.side, hand.gesture, -1) for hand in hands]


def two_left_hands(frame, *, first):
    """One hand's picture twice, side by side, before nothing."""
    depth, (columns, _) = frame.depth, frame.depth.camera.project(frame.joints[0]).T[:2]
    middle, near = int(columns.mean()), depth.pixels < 1000 * frame.joints[0, :, 2].max() + 80
    strip = np.pad(depth.pixels * near, ((0, 0), (160, 160)))[:, middle : middle + 320][:, ::-1]
    pixels = np.hstack([strip * first, strip])
    return DepthImage(pixels, depth.unit, depth.camera)


@pytest.mark.parametrize("vanishing", [0, 1])
def test_no_palm_frame_moves_to_another_hand(start, vanishing):
    rig = start()
    (palms,) = listening(rig, **{"/tf": "tf2_msgs/msg/TFMessage"})
    counts = []
    for number, labelled in enumerate(staged(24)):
        depth = two_left_hands(labelled, first=True)
        if 10 <= number < 14:
            depth.pixels[:, 320 * vanishing : 320 * vanishing + 320] = 0
        hands = rig.exchange(Frame(10**9 + number * 10**9 // 30, depth=depth))["hands"].hands
        counts.append([hand.side for hand in hands].count("left"))
    assert (counts[9], counts[12], counts[-1]) == (2, 1, 2)
    rig.spin(0.5)
    halves = {}
    for palm in (palm for message in palms for palm in message.transforms):
        halves.setdefault(palm.child_frame_id.split("/")[-1], set()).add(
            palm.transform.translation.x > 0
        )
    assert sorted(halves) == ["left_palm", "left_palm_2"]
    assert [len(seen) for seen in halves.values()] == [1, 1]


def test_hand_crops_still_carries_the_crops(rig):
    crops, candidates = listening(rig, hand_crops=CROPS, hand_candidates=CANDIDATES)
    hands = rig.listen("hand_pose_tracking/msg/HandArray", "hands")
    rig.exchange(frame_of(SCENE[0]))
    assert rig.spin(5, lambda: crops and candidates)
    assert crops[0].crops and crops[0].crops == [each.crop for each in candidates[0].candidates]
    assert not rig.spin(0.5, lambda: len(hands) > 1), "the tracker node reads only one of the two"


def test_crops_that_version_0_2_0_published_are_still_tracked(start):
    """Four frames of a rendered right hand, as that version serialised them."""
    recorded = np.load(Path(__file__).parent / "recorded/hand_crops_0.2.0.npz")
    rig = start(connect=False)
    bag = rig.node.create_publisher(kind(CROPS), "hand_crops", 5)
    replies = rig.listen("hand_pose_tracking/msg/HandArray", "hands")
    assert rig.spin(30, lambda: bag.publish(recorded["messages"][0].tobytes()) or replies)
    for message in recorded["messages"][1:]:
        rig.spin(0.2)
        bag.publish(message.tobytes())
    assert rig.spin(5, lambda: nanoseconds_of(replies[-1]) == 1_100_000_000)
    (hand,) = replies[-1].hands
    assert hand.side == "right" and error_mm(array_of(hand.joints), recorded["true_joints"]) < 15
