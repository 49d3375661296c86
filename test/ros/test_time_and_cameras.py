"""Stamps that are missing or of another clock, wrong units, and two cameras on one topic."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from support import error_mm, staged

from hand_pose_tracking.recordings.messages import hands_of, nanoseconds_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.player import Player

FRAME = frame_of(staged()[0])
HANDS = "hand_pose_tracking/msg/HandArray"


def stamps(first=10**9):
    return count(first, 10**9 // 30)


def test_a_replay_without_use_sim_time_is_told_from_latency(rig):
    times = stamps()
    status = rig.diagnosis(
        "use_sim_time", lambda: rig.exchange(replace(FRAME, nanoseconds=next(times)))
    )
    assert status.level == DiagnosticStatus.WARN
    assert "latency_ms" not in {pair.key for pair in status.values}


def test_images_without_stamps_get_the_time_of_their_arrival(start):
    rig, blank = start("both", connect=False), staged()[0].depth.pixels[..., None].repeat(3, 2)
    frame = replace(FRAME, nanoseconds=0, rgb=(blank // 16).astype("u1"))
    heard = rig.listen(HANDS, "hands"), rig.listen("hand_pose_tracking/msg/BodyArray", "bodies")
    rig.connect(frame)
    began = rig.node.get_clock().now().nanoseconds
    rig.diagnosis("no stamps", lambda: rig.player.publish(frame))
    assert rig.spin(20, lambda: rig.player.publish(frame) or min(map(len, heard)) > 30)
    for replies in heard:
        first, second, third = map(nanoseconds_of, replies[-3:])
        assert began < first < second < third < rig.node.get_clock().now().nanoseconds


@pytest.mark.parametrize("differing", ["frame_id", "calibration", "clock"])
def test_two_cameras_on_one_topic_are_never_merged(start, differing):
    rig, times = start(), stamps()
    second = Player(rig.node, depth=True, colour=False)
    camera = replace(FRAME.depth.camera, cx=FRAME.depth.camera.cx + 60)
    other = replace(
        FRAME,
        frame_id="second" if differing == "frame_id" else FRAME.frame_id,
        depth=FRAME.depth if differing == "clock" else replace(FRAME.depth, camera=camera),
    )
    replies = rig.listen(HANDS, "hands")

    def both():
        rig.player.publish(replace(FRAME, nanoseconds=next(times)))
        rig.spin(0.03)
        second.publish(replace(other, nanoseconds=next(times) - 10**8 * (differing == "clock")))

    rig.connect(FRAME)
    rig.diagnosis("Two cameras publish on", both)
    replies.clear()
    for _ in range(10):
        both()
        rig.spin(0.03)
    assert bool(replies) == (differing == "frame_id")
    for reply in replies:
        assert reply.header.frame_id == FRAME.frame_id
        assert error_mm(hands_of(reply)[0].joints, staged()[0].joints[0]) < 15
    rig.player = second
    alone = (rig.exchange(replace(other, nanoseconds=next(times)), 0.2) for _ in range(100))
    assert any(alone), "once the first has stopped, the second is taken"


@pytest.mark.parametrize("counts_a_millimetre", [4, 10])
def test_depth_in_a_finer_unit_is_diagnosed(start, counts_a_millimetre):
    rig, times = start(), stamps()
    pixels = np.minimum(FRAME.depth.pixels, 6000) * counts_a_millimetre
    fine = replace(FRAME, depth=replace(FRAME.depth, pixels=pixels))
    rig.diagnosis(
        "fraction of a millimetre", lambda: rig.exchange(replace(fine, nanoseconds=next(times)))
    )
