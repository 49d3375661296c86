import subprocess
import sys

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile

from hand_pose_tracking import Camera
from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE, StaticTransforms
from hand_pose_tracking.cameras.image_messages import colour_pixels
from hand_pose_tracking.cameras.topics import CAMERA_INFO, IMAGE
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.geometry import affine, turn
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.bag_output import write_frames
from hand_pose_tracking.ros.convert import kind


def test_replay_publishes_colour_its_calibration_and_the_extrinsics(start, tmp_path):
    depth = DepthImage(np.full((48, 64), 700, np.uint16), 0.001, Camera(60, 60, 32, 24))
    rgb, lens = np.full((54, 96, 3), (1, 2, 3), np.uint8), Camera(90, 90, 48, 27)
    extrinsics = affine(turn(1, 0.02), np.array([0.015, 0, 0]))
    stamps = range(0, 10**9, 10**8)
    frames = [Frame(n, "played", depth, rgb, (n, "played_rgb"), lens, extrinsics) for n in stamps]
    write_frames(tmp_path / "in.mcap", frames)
    rig, transforms = start(connect=False), StaticTransforms()
    images, infos = rig.listen(IMAGE, "color/image"), rig.listen(CAMERA_INFO, "color/camera_info")
    command = [sys.executable, "-m", "hand_pose_tracking.cli.main", "replay", tmp_path / "in.mcap"]
    command += [
        "--mode",
        "hands",
        "--loop",
        "--ros-args",
        "-r",
        f"__ns:={rig.node.get_namespace()}",
    ]
    with subprocess.Popen(command) as player:
        try:
            assert rig.spin(60, lambda: len(images) > 2 and infos)
            late = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            rig.node.create_subscription(kind(TF_MESSAGE), STATIC_TOPIC, transforms.add, late)
            assert rig.spin(20, lambda: transforms.between("played", "played_rgb") is not None)
        finally:
            player.terminate()
    np.testing.assert_allclose(transforms.between("played", "played_rgb"), extrinsics, atol=1e-12)
    np.testing.assert_array_equal(colour_pixels(images[0]), rgb)
    assert (infos[0].header.frame_id, infos[0].k[0]) == ("played_rgb", 90)
