"""Prints where each index fingertip is, and how far its hand pinches."""

from contextlib import suppress

import rclpy
from hand_pose_tracking.msg import HandArray
from rclpy.executors import ExternalShutdownException


def show(message: HandArray) -> None:
    for hand in message.hands:
        tip = hand.joints[message.joint_names.index("index_tip")]
        print(f"{hand.side} index tip {tip.z:.2f} m away, pinch {hand.pinch:.1f}", flush=True)


rclpy.init()
node = rclpy.create_node("print_pinches")
node.create_subscription(HandArray, "hands", show, 10)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
