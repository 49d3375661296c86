"""Finding cameras, QoS, parameters and the lifecycle."""

import re
from dataclasses import replace

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from support import depth_message, error_mm, follow, staged

from hand_pose_tracking import BodyTracker
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.settings import read_yaml
from hand_pose_tracking.inference.weights import shipped
from hand_pose_tracking.recordings.messages import array_of, hands_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.recordings.video import video_frames
from hand_pose_tracking.ros.convert import messages
from hand_pose_tracking.ros.parameters import PREPROCESS, TRACKER

FRAME = replace(frame_of(staged()[0]), nanoseconds=10**9)


def driver(image, info):
    return ["--ros-args", "-r", f"depth/image:={image}", "-r", f"depth/camera_info:={info}"]


def sides(rig, frame=FRAME):
    return [
        hand.side
        for hand in next(filter(None, (rig.exchange(frame, 0.5) for _ in range(20))))["hands"].hands
    ]


def test_a_preset_and_a_best_effort_driver_need_nothing_else(start):
    names = driver("/kinect2/sd/image_depth_rect", "/kinect2/sd/camera_info")
    rig = start(camera="kinect2", mirrored=True, player=names, qos=qos_profile_sensor_data)
    assert sides(rig) == ["left"]


def test_two_cameras_are_each_found_in_their_own_namespace(start):
    rigs = [
        start(player=driver("cam/depth/image_raw", "cam/depth/camera_info"), connect=False)
        for _ in range(2)
    ]
    palms = rigs[0].listen("tf2_msgs/msg/TFMessage", "/tf")
    for rig in rigs:
        rig.connect(FRAME)
    assert [sides(rig) for rig in rigs] == [["right"], ["right"]]
    assert rigs[0].spin(
        5, lambda: len({message.transforms[0].child_frame_id for message in palms}) == 2
    )


def test_several_cameras_are_listed(start):
    rig = start(
        nodes=["preprocess"], player=driver("a/depth/image", "a/depth/camera_info"), connect=False
    )
    rig.node.create_publisher(Image, "b/depth/image", 1)
    assert "/b/depth/image" in rig.diagnosis("/a/depth/image, ").message


def test_compressed_depth_is_taken_as_soon_as_it_has_a_calibration(start, tracker):
    rig = start(depth_topic="depth/image/compressedDepth", optical_frame="optical", connect=False)
    camera = rig.node.create_publisher(CompressedImage, "depth/image/compressedDepth", 5)
    replies = rig.listen("hand_pose_tracking/msg/HandArray", "hands")
    first = messages.header(10**9, "link")
    rig.diagnosis(
        "No CameraInfo on",
        lambda: camera.publish(depth_message("png", FRAME.depth.pixels, messages, first)),
    )
    for _ in range(60):  # until the calibration's and the replies' ways are both discovered
        rig.player.publish(FRAME)
        camera.publish(depth_message("png", FRAME.depth.pixels, messages, first))
        if rig.spin(0.5, lambda: replies):
            break
    expected = follow(tracker, staged()[:1])[0][0].joints
    for number, form in enumerate(["png", "rvl", "compressed", "32FC1 png"]):
        header = messages.header((10 + 10 * number) * 10**9, "link")
        camera.publish(depth_message(form, FRAME.depth.pixels, messages, header))
        assert rig.spin(
            30, lambda header=header: replies and replies[-1].header.stamp == header.stamp
        )
        assert error_mm(hands_of(replies[-1])[0].joints, expected) < 0.1
        assert replies[-1].header.frame_id == "optical"


def test_thresholds_change_at_run_time_within_their_ranges(start):
    rig = start()

    def accepted(name, value):
        return (
            rig.call(
                SetParameters,
                "tracker/set_parameters",
                parameters=[Parameter(name, value=value).to_parameter_msg()],
            )
            .results[0]
            .successful
        )

    assert not any(
        accepted(*change)
        for change in [
            ("min_hand_confidence", 2),
            ("min_hand_confidence", "high"),
            ("model", "cascade_rnn"),
        ]
    )
    assert sides(rig) == ["right"]
    assert accepted("min_hand_confidence", 1)
    assert rig.spin(10, lambda: rig.connect(FRAME) or not sides(rig))
    described = rig.call(
        DescribeParameters, "tracker/describe_parameters", names=list(TRACKER)
    ).descriptors
    assert len(described) == len(TRACKER) and all(
        descriptor.description for descriptor in described
    )


def test_a_lifecycle_manager_can_run_the_nodes(start):
    rig = start(autostart=False, model="cascade_rnn", connect=False)

    def change(*names):
        for name in names:
            transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
            assert all(
                rig.call(ChangeState, f"{node}/change_state", transition=transition).success
                for node in ("preprocess", "tracker")
            )

    too_soon = Transition(id=Transition.TRANSITION_ACTIVATE)
    assert not rig.call(ChangeState, "tracker/change_state", transition=too_soon).success
    change("CONFIGURE")
    assert not rig.exchange(FRAME, 0.5)
    change("ACTIVATE")
    assert sides(rig) == ["right"]
    change("DEACTIVATE")
    assert not rig.exchange(replace(FRAME, nanoseconds=5), 0.5)
    change("CLEANUP", "CONFIGURE", "ACTIVATE")
    assert sides(rig, replace(FRAME, nanoseconds=7)) == ["right"]


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"device": "cuda:9"}, "absent"),
        ({"max_hand": 1}, "Did you mean 'max_hands'"),
        ({"camera": "realsens"}, "realsense"),
        ({"threads": "two"}, "threads"),
        ({"depth_topic": "my camera/depth"}, "depth_topic cannot be 'my camera/depth'"),
        ({"detector": "missing.safetensors"}, "missing.safetensors"),
        ({"keypoints": "hand_locator"}, "hand_keypoints is needed"),
        ({"qos_overrides./hands.publisher.reliability": "relaible"}, "Did you mean 'reliable'"),
    ],
)
def test_a_bad_parameter_stops_a_node_with_one_message(start, capfd, parameters, words):
    assert start(nodes=["preprocess"], connect=False, **parameters).processes[0].wait(60) == 1
    output = capfd.readouterr().err
    assert words in output and "Traceback" not in output


def test_the_parameter_file_and_the_docs_match_the_nodes():
    parameters = PREPROCESS | TRACKER
    listed = read_yaml(shipped("config") / "tracker.yaml", "")["/**"]["ros__parameters"]
    assert listed == {name: parameters[name].default for name in listed}
    page = (shipped("config").parent / "docs/nodes.md").read_text()
    assert [name for name in parameters if f"`{name}`" not in page] == []
    for name, default in re.findall(r"(?m)^\| `(\w+)`(?: ◆)? \| ([\d.]+) \|", page):
        assert float(default) == parameters[name].default, name


def test_both_modes_give_the_api_s_bodies_in_metres(start, data):
    clip = list(video_frames(data / "bodies/signing_clips/book.mkv"))[:8]
    frames = [
        replace(frame_of(labelled), rgb=rgb)
        for labelled, (_, rgb) in zip(staged(), clip, strict=False)
    ]
    rig, tracker = start("both", connect=False), BodyTracker(device="cpu")
    markers = rig.listen("visualization_msgs/msg/MarkerArray", "markers")
    rig.connect(frames[0])
    for frame in frames:
        replies, depth = rig.exchange(frame), frame.depth
        (expected,) = tracker.update(
            frame.rgb, frame.stamp, depth=depth.pixels, camera=depth.camera
        )
        (body,) = replies["bodies"].bodies
        np.testing.assert_array_equal(array_of(body.pixels)[:, :2], expected.pixels)
        assert len(replies["hands"].hands) == 1
    assert len(body.joints) == 9
    np.testing.assert_array_equal(array_of(body.joints), expected.joints)
    assert rig.spin(
        5,
        lambda: (
            {"hands/bones", "bodies/bones"} <= {m.ns for array in markers for m in array.markers}
        ),
    )


def test_a_camera_that_is_found_gives_bodies_its_aligned_depth(start, data):
    _, rgb = next(video_frames(data / "bodies/signing_clips/book.mkv"))
    names = driver("cam/aligned_depth_to_color/image_raw", "cam/aligned_depth_to_color/camera_info")
    rig = start("body", player=names, connect=False)
    rig.node.create_publisher(Image, "cam/depth/image_rect_raw", 1)
    rig.connect(replace(FRAME, rgb=rgb))
    frames = (replace(FRAME, nanoseconds=number * 10**8, rgb=rgb) for number in range(200))
    replies = (rig.spin(0.1) or rig.exchange(frame)["bodies"] for frame in frames)
    assert any(len(body.joints) == 9 for reply in replies for body in reply.bodies)


def test_colour_alone_gives_flow_and_an_array_for_every_frame(start):
    frame = Frame(10**9, rgb=np.zeros((480, 640, 3), np.uint8))
    rig = start("body", connect=False)
    flows = rig.listen("sensor_msgs/msg/Image", "flow")
    rig.connect(frame)
    assert not rig.exchange(frame)["bodies"].bodies
    assert rig.spin(5, lambda: flows) and (flows[0].encoding, flows[0].width) == ("32FC2", 320)
