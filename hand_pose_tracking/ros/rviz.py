"""Opens RViz in the camera's frame, which is known only once a result has come."""

import os
import shutil
import signal
import sys
import time

import rclpy
from rclpy.node import Node

from hand_pose_tracking.ros.convert import OUTPUTS, kind

PATIENCE = 20.0


def main() -> None:
    if not shutil.which("rviz2"):
        sys.exit("rviz2 is not installed. Install it, or launch with rviz:=false.")
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    frames: list[str] = []
    if "--fixed-frame" not in sys.argv:
        rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
        node, deadline = Node("frame_finder"), time.monotonic() + PATIENCE
        for topic, name in OUTPUTS.items():
            node.create_subscription(
                kind(name), topic, lambda result: frames.append(result.header.frame_id), 1
            )
        while not frames and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.1)
        node.destroy_node()
        rclpy.shutdown()
    os.execvp("rviz2", ["rviz2", *(["--fixed-frame", frames[0]] if frames else []), *sys.argv[1:]])
