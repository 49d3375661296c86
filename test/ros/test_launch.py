"""`ros2 launch`, where a distribution provides it."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.node import Node
from support import staged

from hand_pose_tracking.evaluation.pipeline import Pipeline
from hand_pose_tracking.recordings.bag_output import mcap_writer
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.convert import kind

pytest.importorskip("launch_ros")

LAUNCH = ["ros2", "launch", "hand_pose_tracking", "tracker.launch.py", "rviz:=false"]


@pytest.fixture
def hears_hands(context):
    node, heard = Node("listener"), []

    def hears(topic):
        node.create_subscription(kind("hand_pose_tracking/msg/HandArray"), topic, heard.append, 10)
        return Pipeline(node, "body", []).spin(120, lambda: heard and heard[-1].hands)

    yield hears
    node.destroy_node()


def environments(launch):
    children = "".join(p.read_text() for p in Path(f"/proc/{launch.pid}/task").glob("*/children"))
    return [Path(f"/proc/{pid}/environ").read_text().split("\0") for pid in children.split()]


def test_the_demo_publishes_stays_on_this_machine_and_ends_cleanly(program, hears_hands):
    with program(*LAUNCH, "demo:=true") as launch:
        assert hears_hands("hands")
        private = ["ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST" in e for e in environments(launch)]
        os.killpg(launch.pid, signal.SIGINT)
        output = launch.communicate(timeout=30)[0]
    assert launch.returncode == 0 and private == [True] * 3
    assert output.count("finished cleanly") == 3 and "Traceback" not in output


def test_on_humble_the_demo_sets_humble_s_own_switch(program, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    with program(*LAUNCH, "demo:=true") as launch:
        next(line for line in launch.stdout if "model: " in line)
        assert ["ROS_LOCALHOST_ONLY=1" in e for e in environments(launch)] == [True] * 3


def test_the_topics_that_are_named_with_a_bag_are_the_bag_s(program, hears_hands, tmp_path):
    names = {"depth/image": "/tof/depth/image", "depth/camera_info": "/lenses/tof"}
    with mcap_writer(bag := tmp_path / "camera.mcap") as write:
        for frame in map(frame_of, staged()):
            for topic, message in bag_messages().camera(frame).items():
                write(names[topic], message)
            other = replace(frame, depth=replace(frame.depth, pixels=np.zeros((48, 64), "u2")))
            write("/lenses/other", bag_messages().camera(other)["depth/camera_info"])
    arguments = [f"bag:={bag}", "depth_info_topic:=/lenses/tof", "camera:=zed", "namespace:=bag"]
    with program(*LAUNCH, *arguments):
        assert hears_hands("/bag/hands")


@pytest.mark.parametrize("argument", ["params_file:=absent.yaml", "use_color:=nope"])
def test_a_bad_argument_ends_the_launch(program, argument):
    with program(*LAUNCH, argument) as launch:
        output = launch.communicate(timeout=60)[0]
    assert launch.returncode and argument.split(":=")[1] in output
