import signal
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from rclpy.serialization import serialize_message
from support import depth_message, error_mm, follow, staged
from visualization_msgs.msg import Marker

from hand_pose_tracking.cameras.image_messages import colour_pixels
from hand_pose_tracking.recordings.messages import hands_of, nanoseconds_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.convert import messages

FRAMES = [frame_of(replace(frame, stamp=frame.stamp + 1)) for frame in staged()]
HEADER = messages.header(FRAMES[0].nanoseconds, FRAMES[0].frame_id)


def joints(rig, frames):
    return [[hand.joints for hand in hands_of(rig.exchange(frame)["hands"])] for frame in frames]


def test_the_nodes_give_the_api_s_hands_and_a_loop_gives_them_again(rig, tracker):
    expected = follow(tracker, staged(hands=2))
    for _ in range(2):
        for frame, hands in zip(map(frame_of, staged(hands=2)), expected, strict=True):
            message = rig.exchange(frame)["hands"]
            assert (nanoseconds_of(message), message.header.frame_id) == (
                frame.nanoseconds,
                frame.frame_id,
            )
            for ours, theirs in zip(hands_of(message), hands, strict=True):
                np.testing.assert_array_equal(ours.joints, theirs.joints)
                np.testing.assert_array_equal(ours.orientation, theirs.orientation)
                assert (ours.side, ours.grab) == (theirs.side, pytest.approx(theirs.grab))


def test_markers_palms_and_the_debug_image_follow_the_hand(rig):
    markers = rig.listen("visualization_msgs/msg/MarkerArray", "markers")
    palms = rig.listen("tf2_msgs/msg/TFMessage", "/tf")
    pictures = rig.listen("sensor_msgs/msg/Image", "debug_image")
    for _ in range(100):
        (hand,) = rig.exchange(FRAMES[0])["hands"].hands
        if rig.spin(0.1, lambda: markers and palms and pictures):
            break
    spheres, lines = markers[0].markers
    assert (len(spheres.points), len(lines.points)) == (21, 40)
    assert len({(colour.r, colour.g, colour.b) for colour in lines.colors}) == 5
    (palm,) = palms[0].transforms
    assert palm.child_frame_id == f"{rig.node.get_namespace()[1:]}/right_palm"
    assert palm.transform.translation.z == pytest.approx(hand.palm.position.z, abs=0.01)
    assert np.ptp(colour_pixels(pictures[0]), axis=2).max() > 150

    def removed():
        return [marker.action for marker in markers[-1].markers] == [Marker.DELETE] * 2

    assert rig.spin(5, removed), "when the camera stops"
    rig.exchange(FRAMES[0])
    assert rig.spin(5, lambda: not removed())
    assert not rig.exchange(frame_of(staged(hands=0)[1]))["hands"].hands
    assert rig.spin(5, removed), "when the hand leaves"


@pytest.mark.parametrize("form", ["mono16", "32FC1", "padded", "big-endian"])
def test_every_raw_form_gives_the_same_joints(rig, tracker, form):
    replies = rig.listen("hand_pose_tracking/msg/HandArray", "hands")
    rig.spin(10, lambda: rig.connect(FRAMES[0]) or replies)
    rig.player.depth.publish(depth_message(form, FRAMES[0].depth.pixels, messages, HEADER))
    assert rig.spin(5, lambda: replies[-1].hands)
    assert (
        error_mm(hands_of(replies[-1])[0].joints, follow(tracker, staged()[:1])[0][0].joints) < 0.1
    )


def spoiled(how):
    pixels = FRAMES[0].depth.pixels
    message = depth_message("32FC1", 0 * pixels if how == "invalid" else pixels, messages, HEADER)
    if how == "empty":
        message.width = message.height = 0
    elif how == "cut off":
        message.data = message.data[:1000]
    elif how == "not depth":
        message.encoding = "rgba8"
    elif how == "not metres":
        message = messages.image(message.header, pixels.astype(np.float32), "32FC1")
    elif how == "Implausible units":
        message = depth_message("16UC1", 8 * pixels, messages, HEADER)
    return message


@pytest.mark.parametrize(
    "how", ["empty", "invalid", "cut off", "not depth", "not metres", "Implausible units"]
)
def test_bad_frames_are_diagnosed_and_lived_through(rig, how):
    rig.diagnosis(how, lambda: rig.player.depth.publish(spoiled(how)))
    assert error_mm(joints(rig, FRAMES[1:2])[0][0], staged()[1].joints[0]) < 15


def test_an_unreadable_message_is_lived_through(rig):
    serialised = serialize_message(depth_message("16UC1", FRAMES[0].depth.pixels, messages, HEADER))
    rig.player.depth.publish(serialised.replace(b"camera", b"cam\xe9ra", 1))
    assert error_mm(joints(rig, FRAMES[1:2])[0][0], staged()[1].joints[0]) < 15


def test_the_nodes_follow_a_simulated_clock(start):
    rig = start(use_sim_time=True)
    status = rig.diagnosis("Tracking", lambda: joints(rig, FRAMES[:3]))
    latency = {pair.key: pair.value for pair in status.values}["latency_ms"]
    assert abs(float(latency)) < 100
    assert rig.spin(20, lambda: joints(rig, FRAMES[:3]) and len(rig.work) >= 2)


def test_a_camera_that_stops_is_diagnosed_and_taken_up_again(rig):
    joints(rig, FRAMES[:3])
    rig.diagnosis("No image on")
    assert error_mm(joints(rig, FRAMES[9:10])[0][0], staged()[9].joints[0]) < 15
    values = {
        pair.key: pair.value
        for pair in rig.diagnosis("Tracking", lambda: joints(rig, FRAMES[:2])).values
    }
    assert float(values["rate_hz"]) > 0 and {"work_ms", "dropped", "device"} <= set(values)


def test_the_size_may_change_before_its_calibration_does(rig):
    depth = staged()[1].depth.part(np.array([50, 40]), np.array([500, 400]))
    joints(rig, FRAMES[:1])
    prepared = rig.player.prepared
    rig.player.prepared = lambda frame: prepared(frame)[::-1]
    try:
        assert (
            error_mm(joints(rig, [replace(FRAMES[1], depth=depth)])[0][0], staged()[1].joints[0])
            < 15
        )
    finally:
        del rig.player.prepared


def test_under_overload_the_newest_frame_wins(rig):
    replies = rig.listen("hand_pose_tracking/msg/HandArray", "hands")
    rig.spin(10, lambda: rig.connect(FRAMES[0]) or replies)
    burst = [rig.player.prepared(replace(FRAMES[0], nanoseconds=n * 10**6)) for n in range(40)]
    replies.clear()
    # A stopped process stands for any overload, without a race against the clock.
    rig.processes[0].send_signal(signal.SIGSTOP)
    for publisher, message in chain(*burst):
        publisher.publish(message)
    rig.processes[0].send_signal(signal.SIGCONT)
    assert rig.spin(20, lambda: replies and nanoseconds_of(replies[-1]) == 39 * 10**6)
    assert len(replies) < 30


@pytest.mark.parametrize("name", ["preprocess", "tracker"])
def test_a_node_lives_through_the_other_s_restart(start, name):
    rig = start()
    joints(rig, FRAMES[:5])
    victim = ("preprocess", "tracker").index(name)
    rig.processes[victim].kill()
    rig.processes[victim] = rig.restart(name)
    reply = next(filter(None, (rig.exchange(FRAMES[6], 0.2) for _ in range(200))))
    assert error_mm(hands_of(reply["hands"])[0].joints, staged()[6].joints[0]) < 15
