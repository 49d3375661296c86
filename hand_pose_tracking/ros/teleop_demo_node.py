"""The demo's robot and operator: an arm that is wherever it is told to be, and a pressed button."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Bool, ColorRGBA, Float64, String
from visualization_msgs.msg import Marker, MarkerArray

from hand_pose_tracking.cameras.extrinsics import TF_MESSAGE
from hand_pose_tracking.ros.convert import kind, messages
from hand_pose_tracking.ros.startup import run
from hand_pose_tracking.ros.teleop_node import STATUS_QOS

BASE, TOOL, ENABLE = "demo_base", "demo_tool", "teleop/demo_enable"
"""Names of its own, so that the demo enables no real robot, and none knows its frames."""
JAW = 0.01
HOME = np.array([0.4, 0.0, 0.4]), np.array([0, -(0.5**0.5), 0, 0.5**0.5])
CAMERA = np.array([1.1, 0.35, 0.4]), np.array([-0.5, -0.5, 0.5, 0.5])
"""It faces an operator who stands beside the robot."""


class DemoNode(Node):
    def __init__(self) -> None:
        super().__init__("teleop_demo")
        self._frames, self._state = {TOOL: HOME}, "idle"
        self._tf = self.create_publisher(kind(TF_MESSAGE), "/tf", 10)
        self._enable = self.create_publisher(Bool, ENABLE, 1)
        self.create_subscription(
            kind("hand_pose_tracking/msg/HandArray"), "hands", self._on_hands, 1
        )
        self.create_subscription(PoseStamped, "teleop/pose", self._on_pose, 1)
        self.create_subscription(String, "teleop/status", self._on_status, STATUS_QOS)
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self.create_subscription(Float64, "teleop/gripper", self._on_gripper, 1)
        self.create_timer(0.02, self._tick)

    def _on_hands(self, message: Any) -> None:
        self._frames[message.header.frame_id] = CAMERA

    def _on_pose(self, message: PoseStamped) -> None:
        at, turn = message.pose.position, message.pose.orientation
        position, orientation = (at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w)
        self._frames[TOOL] = np.array(position), np.array(orientation)

    def _on_gripper(self, message: Float64) -> None:
        if self._markers.get_subscription_count():
            jaws = Marker(
                header=messages.header(0, TOOL),
                ns="teleop/gripper",
                type=Marker.CUBE_LIST,
                scale=Vector3(x=0.06, y=JAW, z=0.02),
                color=ColorRGBA(r=1.0, g=0.6, b=0.1, a=1.0),
                points=messages.points(np.outer((1, -1), (0, (message.data + JAW) / 2, 0))),
                frame_locked=True,
            )
            self._markers.publish(MarkerArray(markers=[jaws]))

    def _on_status(self, message: String) -> None:
        self._state = message.data.partition(":")[0]

    def _tick(self) -> None:
        header = messages.header(self.get_clock().now().nanoseconds, BASE)
        self._tf.publish(
            messages.transforms(header, [(n, *pose) for n, pose in self._frames.items()])
        )
        self._enable.publish(Bool(data=self._state != "holding"))


def main() -> None:
    run("teleop_demo", DemoNode)


if __name__ == "__main__":
    main()
