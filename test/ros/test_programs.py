"""The programs that users start, each in the root namespace of the tests' domain."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import staged

from hand_pose_tracking.cameras.image_messages import depth_pixels
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.convert import messages

ROOT = Path(__file__).parents[2]
HAND_POSE = [sys.executable, "-m", "hand_pose_tracking.cli.main"]


def test_scoring_through_the_nodes_equals_scoring_directly(labelled_bag, tmp_path):
    for via in ("api", "nodes"):
        subprocess.run(
            [*HAND_POSE, "evaluate", "bag", labelled_bag, "--via", via, "-o", tmp_path / via],
            check=True,
            timeout=120,
        )
    direct, replayed = (
        json.loads((tmp_path / via / "report.json").read_text()) for via in ("api", "nodes")
    )
    assert direct == replayed and direct["missed"] == 0


def test_replay_plays_a_bag_as_a_camera_and_the_example_prints_its_hands(
    start, program, labelled_bag
):
    rig = start(connect=False)
    images, clock = (
        rig.listen("sensor_msgs/msg/Image", "depth/image"),
        rig.listen("rosgraph_msgs/msg/Clock", "/clock"),
    )
    namespace = ["--ros-args", "-r", f"__ns:={rig.node.get_namespace()}"]
    with (
        program(*HAND_POSE, "replay", labelled_bag, "--loop", *namespace) as player,
        program(sys.executable, ROOT / "examples/print_pinches.py", *namespace) as example,
    ):
        assert rig.spin(60, lambda: len(images) > 25 and clock)
        printed = next(line for line in example.stdout if "[rcl]" not in line)
        assert printed.startswith("right index tip 0.")
        player.send_signal(signal.SIGINT)
        assert player.wait(20) == 0
    # A listener that is discovered late joins mid-bag, so images are told by their stamps.
    recorded = {frame_of(frame).nanoseconds: frame.depth.pixels for frame in staged(20)}
    assert all((depth_pixels(i) == recorded[nanoseconds_of(i)]).all() for i in images)


def test_the_demo_refuses_at_once_to_replace_another_video(tmp_path):
    (video := tmp_path / "demo.mp4").write_bytes(content := bytes(4) + b"ftypisom")
    command = [sys.executable, "-m", "hand_pose_tracking.cli.nodes_demo", video]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode and "may hold a camera's recording" in line
    assert video.read_bytes() == content


def test_the_docs_show_the_tested_example():
    assert (ROOT / "examples/print_pinches.py").read_text() in (ROOT / "docs/nodes.md").read_text()


def test_cv_bridge_reads_what_is_published():
    bridge = pytest.importorskip("cv_bridge", exc_type=ImportError).CvBridge()
    depth = frame_of(staged()[0]).depth
    assert (
        bridge.imgmsg_to_cv2(messages.depth(messages.header(0, ""), depth)) == depth.pixels
    ).all()
