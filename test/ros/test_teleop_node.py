"""Rendered frames through the real nodes to a robot that never moves, and each way to lose them."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from mechanisms import RIGHT_URDF
from rclpy.node import Node
from std_msgs.msg import Bool, Float64
from support import staged

from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE
from hand_pose_tracking.evaluation.pipeline import Pipeline, node_process
from hand_pose_tracking.recordings.messages import array_of, nanoseconds_of
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.convert import kind, messages
from hand_pose_tracking.ros.teleop_node import OUTPUTS, PARAMETERS, STATUS_QOS
from hand_pose_tracking.ros.transforms import LATCHED

SPEED = 0.02
"""So slow that the command is always on its way, and only a hold can stop it."""
HOME, UPRIGHT = np.array([0.4, 0.1, 0.3]), np.array([0.0, 0, 0, 1])
ORDER = ["index_pip", "thumb_ip"]


class Station:
    """The camera, the button and the robot."""

    def __init__(self, rig):
        self.rig, node = rig, rig.node
        self.heard, self.said = {}, []
        node.create_subscription(
            kind("std_msgs/msg/String"), "teleop/status", self.said.append, STATUS_QOS
        )
        self._button = node.create_publisher(Bool, "teleop/enable", 1)
        self._width = node.create_publisher(Float64, "teleop/gripper_state", 1)
        self._tf = node.create_publisher(kind(TF_MESSAGE), "/tf", 10)
        self._joints = node.create_publisher(kind("sensor_msgs/msg/JointState"), "joint_states", 1)
        self._frames, self._numbers = [frame_of(f) for f in staged() + staged()[-2:0:-1]], count(1)
        mounts = [(self._frames[0].frame_id, HOME * 3, UPRIGHT), ("shoulder", HOME / 2, UPRIGHT)]
        static = node.create_publisher(kind(TF_MESSAGE), STATIC_TOPIC, LATCHED)
        static.publish(messages.transforms(messages.header(0, "base_link"), mounts))

    def listen(self, *names):
        for name in names:
            heard = self.heard[name] = []
            self.rig.node.create_subscription(OUTPUTS[name], f"teleop/{name}", heard.append, 100)

    @property
    def status(self):
        return self.said[-1].data if self.said else ""

    def play(self, frames, *, pressed=True, camera=lambda pixels: pixels):
        """None is silence, for `pressed` and `camera`."""
        for _ in range(frames):
            due, number = time.monotonic() + 1 / 30, next(self._numbers)
            header = messages.header(time.time_ns(), "shoulder")
            self._tf.publish(messages.transforms(header, [("tool0", HOME / 2, UPRIGHT)]))
            self._joints.publish(messages.joint_state(header, {"index_pip": 1.9, "elbow": 2.0}))
            self._width.publish(Float64(data=0.03))
            if pressed is not None:
                self._button.publish(Bool(data=pressed))
            if camera:
                frame = self._frames[number % len(self._frames)]
                depth = replace(frame.depth, pixels=camera(frame.depth.pixels))
                self.rig.player.publish(
                    replace(frame, nanoseconds=number * 10**9 // 30, depth=depth)
                )
            self.next_frame = time.time() + due - time.monotonic()
            self.rig.spin(max(due - time.monotonic(), 0.01))

    def engage(self):
        """A busy machine delays frames, and that is rightly a reason to hold. So it tries again."""
        for _ in range(30):
            self.play(20, pressed=False)
            self.rig.spin(0.3)  # for commands that are still queued
            self.play(5, pressed=False)
            for heard in self.heard.values():
                heard.clear()
            self.play(12)
            if self.status.startswith("engaged") and len(self.heard["pose"]) > 20:
                return
        raise AssertionError(self.status)

    def path(self):
        """Seconds and positions."""
        poses = self.heard["pose"]
        stamps = np.array([nanoseconds_of(pose) for pose in poses])
        return stamps, array_of([pose.pose.position for pose in poses])


@pytest.fixture
def station(start):
    rig = start()
    settings = {"urdf": str(RIGHT_URDF), "max_speed": SPEED, "joint_order": ",".join(ORDER)}
    with node_process("teleop", rig.node.get_namespace(), **settings):
        station = Station(rig)
        assert rig.spin(90, lambda: station.said)
        yield station


def board(pixels):
    return np.where(pixels > 0, 450, 0).astype(pixels.dtype)


def assert_holds(station, words, danger):
    """`danger` begins when the next frame is due."""
    # A busy machine may give it another reason first, or delay the frame that shows the danger.
    for _ in range(4):
        station.engage()
        began = station.next_frame
        danger()
        station.rig.spin(0.2)
        stamps, positions = station.path()
        steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
        assert (steps <= SPEED * np.diff(stamps) / 1e9 + 1e-9).all()
        delay = stamps[1:][steps > 0][-1] / 1e9 - began
        if delay < 0.1 and any(word in station.status for word in words):
            break
    assert -0.1 < delay < 0.1
    assert station.status.startswith("holding") and any(word in station.status for word in words)
    states = [s for s in station.heard["joint_states"] if nanoseconds_of(s) / 1e9 > began + 0.1]
    assert states and not np.ptp([state.position for state in states], axis=0).any()


def test_it_holds_within_100_ms_of_each_danger_and_stays_held(station):
    station.listen("pose", "joint_states")
    station.play(20, pressed=None)
    assert not any(station.heard.values())
    play = station.play
    # A hand that is half hidden for a frame may be doubtful before it is gone.
    lost, stopped = ("covered or lost", "doubtful", "jumped"), ["camera or the tracker"]
    for words, danger in [
        (lost, {"camera": board}),
        (lost, {"camera": lambda pixels: pixels[:, ::-1].copy()}),
        (stopped, {"camera": None}),
        (["teleop/enable did not come"], {"pressed": None}),
    ]:
        assert_holds(station, words, lambda danger=danger: (play(9, **danger), play(20)))
    trackers = [station.rig.processes[1]]

    def kill():
        trackers[-1].kill()
        play(15)
        trackers.append(station.rig.restart("tracker"))

    assert_holds(station, stopped, kill)


def test_commands_start_at_the_robot_and_suit_its_controllers(station):
    station.listen(*OUTPUTS)
    station.engage()
    station.rig.spin(1.0)
    first = {name: heard[0] for name, heard in station.heard.items()}
    assert np.linalg.norm(station.path()[1][0] - HOME) < 0.001
    assert first["pose"].header.frame_id == first["twist"].header.frame_id == "base_link"
    assert 0 < time.time() - station.path()[0][0] / 1e9 < 60  # the camera's stamps are near 0
    assert first["gripper"].data == pytest.approx(0.03, abs=0.0041)
    start = first["joint_states"]
    assert start.position[start.name.index("index_pip")] == pytest.approx(1.9, abs=0.081)
    # The held command is repeated, so every topic's last message is of the same one.
    last = {name: heard[-1] for name, heard in station.heard.items()}
    joints = dict(zip(last["joint_states"].name, last["joint_states"].position, strict=True))
    (point,) = last["joint_trajectory"].points
    assert len(joints) == 21 and last["joint_trajectory"].joint_names == ORDER
    assert list(point.positions) == list(last["joint_commands"].data) == [joints[n] for n in ORDER]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["max_sped:=0.1"], "Did you mean 'max_speed'"),
        (["max_speed:=25"], "max_speed"),
        (["urdf:=nothing.urdf"], "nothing.urdf does not exist"),
        ([f"urdf:={RIGHT_URDF}", "joint_order:=index_pip,elbow"], "'elbow'"),
    ],
)
def test_a_wrong_parameter_stops_it_with_the_cause(arguments, cause):
    command = [sys.executable, "-m", "hand_pose_tracking.ros.teleop_node", "--ros-args"]
    words = [word for argument in arguments for word in ("-p", argument)]
    done = subprocess.run(command + words, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_the_docs_and_the_launch_file_have_every_parameter():
    root = Path(__file__).parents[2]
    docs, launch = (
        (root / name).read_text() for name in ("docs/robots.md", "launch/teleop.launch.py")
    )
    assert [
        name for name in PARAMETERS if f"`{name}`" not in docs or f'"{name}"' not in launch
    ] == []


def test_the_demo_moves_its_own_robot_and_enables_no_other(context):
    pytest.importorskip("launch_ros")
    node, poses = Node("listener", namespace="/teleop_demo"), []
    node.create_subscription(OUTPUTS["pose"], "teleop/pose", poses.append, 10)
    command = ["ros2", "launch", "hand_pose_tracking", "teleop.launch.py", "demo:=true"]
    command += ["rviz:=false", "namespace:=teleop_demo"]

    def moved():
        return (
            poses and np.ptp(array_of([pose.pose.position for pose in poses]), axis=0).max() > 0.02
        )

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as launch:
        try:
            assert Pipeline(node, "hands", []).spin(120, moved)
            assert poses[0].header.frame_id == "demo_base"
            assert node.count_publishers("teleop/enable") == 0
        finally:
            os.killpg(launch.pid, signal.SIGINT)
            output = launch.communicate(timeout=30)[0]
            node.destroy_node()
    assert output.count("finished cleanly") == 5 and "Traceback" not in output
