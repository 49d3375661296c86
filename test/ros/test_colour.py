"""Colour beside depth: for hands, and for bodies in metres."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from sensor_msgs.msg import Image
from support import follow, staged

from hand_pose_tracking import BodyTracker, Camera
from hand_pose_tracking.cameras.image_messages import colour_pixels
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.images import DepthImage, read_colour, read_image
from hand_pose_tracking.hands.crop import UP, Cube, HandCrop
from hand_pose_tracking.recordings.drawing import depth_picture
from hand_pose_tracking.recordings.messages import array_of, hands_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.recordings.video import video_frames
from hand_pose_tracking.ros import convert, crop_messages, wire

INTERVAL = 10**9 // 30
SCENE = [replace(frame, stamp=frame.stamp + 1) for frame in staged()]
FRAMES = [replace(frame_of(frame), rgb=depth_picture(frame.depth)) for frame in SCENE]
BESIDE = np.eye(4)
BESIDE[0, 3] = 0.03125


def unaligned(frame):
    return replace(
        frame,
        colour_header=(frame.nanoseconds, "colour_optical_frame"),
        colour_camera=frame.depth.camera,
        depth_to_colour=BESIDE,
    )


def by_api(tracker, frames):
    tracker.reset()
    return [
        tracker.update(
            f.depth.pixels,
            f.depth.camera,
            f.stamp,
            color=f.rgb,
            color_camera=f.colour_camera,
            depth_to_color=f.depth_to_colour,
        )
        for f in frames
    ]


def same(replies, expected):
    return all(replies) and all(
        np.array_equal([h.joints for h in hands_of(reply.message)], [h.joints for h in hands])
        for reply, hands in zip(replies, expected, strict=True)
    )


def frames_with_colour(rig, frame):
    """The count in the preprocess node's diagnostics, once it has grown while `frame` repeats."""
    heard, stamps = (
        rig.listen("diagnostic_msgs/msg/DiagnosticArray", "/diagnostics"),
        count(10**9, INTERVAL),
    )

    def counts():
        own = [
            s for r in heard for s in r.status if s.name.startswith(rig.node.get_namespace() + "/")
        ]
        return [int(pair.value) for s in own for pair in s.values if pair.key == "with_color"]

    for _ in range(400):
        stamp = next(stamps)
        rig.exchange(
            replace(frame, nanoseconds=stamp, colour_header=(stamp, frame.colour_origin[1])), 0.2
        )
        rig.spin(0.03)
        if len(set(counts())) > 1:
            return True
    return False


@pytest.mark.parametrize("arranged", [lambda frame: frame, unaligned], ids=["aligned", "unaligned"])
def test_can_at_30_hz_gives_the_api_s_joints_and_loses_no_frame(start, tracker, data, arranged):
    folder = data / "hands_at_work/can"
    camera = Camera(*json.loads((folder / "about.json").read_text())["intrinsics"][0])
    files = zip(*(sorted((folder / name).iterdir()) for name in ("depth", "color")), strict=True)
    frames = [
        arranged(
            Frame(
                10**9 + number * INTERVAL,
                depth=DepthImage.checked(read_image(depth), camera),
                rgb=read_colour(colour),
            )
        )
        for number, (depth, colour) in enumerate(files)
    ]
    rig, expected = start(colour=True, connect=False), by_api(tracker, frames)
    assert frames_with_colour(rig, frames[0]) and any(expected)

    def played():
        rig.connect(frames[0])
        return rig.play(frames)["hands"]

    # A busy machine may stall a process for several frames, so it gets more than one go.
    assert any(same(played(), expected) for _ in range(5))


def test_keypoints_reach_the_second_stage_as_they_are():
    keypoints = np.random.default_rng(0).random((21, 4), np.float32)
    cube = Cube.around(np.array([0, 0, 0.5]), UP, 0.3)
    crops = [HandCrop(1, 2, 3.0, 4.0, cube, np.ones((96, 96), "f4"), k) for k in (keypoints, None)]
    message = crop_messages.candidates_message(wire.messages.header(1, "camera"), crops)
    serialised = wire.typestore(ros1=False).serialize_cdr(message, crop_messages.CANDIDATES)
    coloured, plain = crop_messages.crops_of(wire.unpack(serialised, crop_messages.CANDIDATES))
    np.testing.assert_array_equal(coloured.keypoints, keypoints)
    assert plain.keypoints is None and plain.pixels.shape == (96, 96)


@pytest.mark.parametrize("fault", ["absent", "late", "unreadable", "unrelated"])
def test_colour_that_is_of_no_use_costs_no_depth_frame(start, tracker, fault):
    rig, expected = start(colour=True, connect=False), follow(tracker, SCENE)
    rig.connect(FRAMES[0])

    def exchange(frame):
        late = 4 * INTERVAL * (fault == "late")
        header = convert.messages.header(
            frame.nanoseconds - late, "elsewhere" if fault == "unrelated" else frame.frame_id
        )
        if fault != "absent":
            encoding = "jpeg" if fault == "unreadable" else "rgb8"
            rig.player.colour.publish(convert.messages.image(header, frame.rgb, encoding))
        return hands_of(rig.exchange(replace(frame, rgb=None))["hands"])

    for frame, (hand,) in zip(FRAMES, expected, strict=True):
        np.testing.assert_array_equal(exchange(frame)[0].joints, hand.joints)
    if cause := {"unreadable": "jpeg", "unrelated": "no CameraInfo"}.get(fault):
        assert cause in rig.diagnosis("depth alone", lambda: exchange(FRAMES[0])).message


def test_use_color_false_leaves_colour_unread(start):
    rig = start(colour=True, use_color=False)
    assert not rig.spin(2.5, rig.player.colour.get_subscription_count)


@pytest.mark.parametrize("camera", ["auto", "realsense"])
def test_a_d405_s_colour_is_found_beside_its_depth_and_a_webcam_is_not(start, camera):
    root = "/camera/camera" if camera == "realsense" else "d405"
    names = {
        "depth/image": "depth/image_rect_raw",
        "depth/camera_info": "depth/camera_info",
        "color/image": "color/image_rect_raw",
        "color/camera_info": "color/camera_info",
    }
    remaps = [word for old, new in names.items() for word in ("-r", f"{old}:={root}/{new}")]
    rig = start(colour=True, camera=camera, player=["--ros-args", *remaps])
    webcam = rig.node.create_publisher(Image, "webcam/rgb/image_raw", 1)
    assert frames_with_colour(rig, unaligned(FRAMES[0]))
    assert not webcam.get_subscription_count()


def test_a_hand_that_is_too_far_is_diagnosed(start):
    program = """from hand_pose_tracking.ros import preprocess_node as node
class Finder(node.HandFinder):
    def update(self, *frame):
        self.too_far = "A hand is 3.1 m away."
        return []
node.HandFinder = Finder
node.main()"""
    rig = start(nodes=[], connect=False)
    arguments = ["--ros-args", "-r", f"__ns:={rig.node.get_namespace()}"]
    with subprocess.Popen([sys.executable, "-c", program, *arguments]) as process:
        try:
            rig.diagnosis("3.1 m away", lambda: rig.player.publish(FRAMES[0]))
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def signer(data):
    """A person who steps back by 5 cm in every frame, as far as depth can tell."""
    clip = list(video_frames(data / "bodies/signing_clips/book.mkv"))[:8]
    walls = (np.full((480, 640), 1500 + 50 * number, "u2") for number in count())
    camera = Camera(600, 600, 320, 240)
    return [(rgb, DepthImage.checked(next(walls), camera)) for _, rgb in clip]


@pytest.mark.parametrize(("rate", "lag"), [(15, 0.010), (30, 0.025)])
def test_bodies_get_the_depth_of_their_own_frame_though_it_comes_later(start, signer, rate, lag):
    frames = [
        Frame(10**9 + number * 10**9 // rate, depth=depth, rgb=rgb)
        for number, (rgb, depth) in enumerate(signer)
    ]
    rig = start("body", connect=False)
    replies = rig.listen("hand_pose_tracking/msg/BodyArray", "bodies")

    def distances():
        rig.connect(frames[0])
        replies.clear()
        for frame in frames:
            *depth, colour = rig.player.prepared(frame)
            colour[0].publish(colour[1])
            rig.spin(lag)
            for publisher, message in depth:
                publisher.publish(message)
            rig.spin(0.2)
        return [round(b.joints[1].z, 3) for reply in replies for b in reply.bodies if b.joints]

    wanted = [round(1.5 + 0.05 * number, 3) for number in range(len(frames))]
    assert wanted[2:] in (distances()[-6:] for _ in range(5))


def test_a_turned_unaligned_camera_gives_the_api_s_bodies_in_metres(start, signer):
    wall = DepthImage.checked(np.full((640, 480), 1500, "u2"), Camera(600, 600, 240, 320))
    frames = [
        unaligned(Frame(10**9 + number * INTERVAL, depth=wall, rgb=np.rot90(rgb).copy()))
        for number, (rgb, _) in enumerate(signer)
    ]
    rig = start("body", connect=False, rotation=90)
    tracker = BodyTracker(device="cpu", rotation=90)
    for frame in frames:
        (expected,) = tracker.update(
            frame.rgb,
            frame.stamp,
            depth=wall.pixels,
            camera=wall.camera,
            color_camera=frame.colour_camera,
            depth_to_color=BESIDE,
        )

    def last_body():
        rig.connect(frames[0])
        reply = [rig.exchange(frame)["bodies"] for frame in frames][-1]
        assert reply.header.frame_id == "colour_optical_frame"
        return array_of(reply.bodies[0].joints)

    assert any(np.array_equal(last_body(), expected.joints) for _ in range(5))


@pytest.mark.parametrize("arranged", [lambda frame: frame, unaligned], ids=["aligned", "unaligned"])
def test_a_hand_is_linked_to_the_body_whose_wrist_it_is_at(start, signer, arranged):
    rgb, scene = signer[-1][0], SCENE[0]
    (body,) = BodyTracker(device="cpu").update(rgb, 0)
    # The rendered hand is moved onto the signer's surer wrist, and the room made shallow.
    wrist = max((5, 6), key=lambda joint: body.joint_confidence[joint])
    shift = body.pixels[wrist] - scene.depth.camera.project(scene.joints[0, 0])
    moved = np.roll(scene.depth.pixels, shift.astype(int), (1, 0))
    near = np.minimum(moved - 1, int(1000 * scene.joints[0, 0, 2]) + 400)
    frame = Frame(0, depth=replace(scene.depth, pixels=near), rgb=rgb)
    frames = (arranged(replace(frame, nanoseconds=stamp)) for stamp in count(10**9, INTERVAL))
    rig = start("both", connect=False, use_color=False)
    gestures = rig.listen("hand_pose_tracking/msg/GestureArray", "gestures")
    rig.connect(next(frames))
    for _ in range(30):
        replies = rig.exchange(next(frames))
        rig.spin(0.03)
    (hand,), (owner,), (gesture,) = (
        replies["hands"].hands,
        replies["bodies"].bodies,
        gestures[-1].gestures,
    )
    assert (gesture.id, gesture.body_id) == (hand.id, owner.id)


@pytest.mark.parametrize("mode", ["hands", "both"])
def test_the_debug_image_shows_hands_on_colour(start, mode):
    frame = unaligned(replace(FRAMES[0], rgb=np.full_like(FRAMES[0].rgb, (10, 120, 60))))
    rig = start(mode, colour=True, connect=False)
    pictures = rig.listen("sensor_msgs/msg/Image", "debug_image")

    def drawn():
        rig.exchange(frame, 0.2)
        rig.spin(0.05)
        picture = colour_pixels(pictures[-1]) if pictures else np.zeros(3)
        return 0.9 < (picture == frame.rgb[0, 0]).all(-1).mean() < 0.999

    assert any(drawn() for _ in range(200))
