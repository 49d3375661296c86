"""Publishes frames as a camera would."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image

from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE
from hand_pose_tracking.core.clock import LONGEST_GAP, USUAL_INTERVAL
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.recording import Recording
from hand_pose_tracking.ros.convert import kind, messages
from hand_pose_tracking.ros.environment import use_profile


class Player:
    def __init__(self, node: Node, *, depth: bool, colour: bool, qos: Any = 5) -> None:
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self.depth = node.create_publisher(Image, "depth/image", qos) if depth else None
        self.info = node.create_publisher(CameraInfo, "depth/camera_info", qos) if depth else None
        self.colour = node.create_publisher(Image, "color/image", qos) if colour else None
        self._publishers = {
            "depth/camera_info": self.info,
            "depth/image": self.depth,
            "color/image": self.colour,
        }
        if colour:
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._publishers |= {
                "color/camera_info": node.create_publisher(CameraInfo, "color/camera_info", qos),
                STATIC_TOPIC: node.create_publisher(kind(TF_MESSAGE), STATIC_TOPIC, latched),
            }
        self._extrinsics: list[Any] = []

    def heard(self) -> bool:
        return any(
            images.get_subscription_count() for images in (self.depth, self.colour) if images
        )

    def prepared(self, frame: Frame) -> list[tuple[Any, Any]]:
        """Each publisher with its message."""
        outgoing = messages.camera(frame)
        if static := outgoing.get(STATIC_TOPIC):
            links = [(t.header.frame_id, t.child_frame_id, t.transform) for t in static.transforms]
            if links == self._extrinsics:
                del outgoing[STATIC_TOPIC]
            self._extrinsics = links
        pairs = [(self._publishers.get(topic), message) for topic, message in outgoing.items()]
        if self._clock.get_subscription_count():
            pairs.insert(
                0, (self._clock, Clock(clock=messages.header(frame.nanoseconds, "").stamp))
            )
        return [pair for pair in pairs if pair[0]]

    def publish(self, frame: Frame) -> None:
        for publisher, message in self.prepared(frame):
            publisher.publish(message)


def on_schedule(frames: Iterable[Frame], speed: float) -> Iterator[tuple[float, Frame]]:
    """Each frame with the `time.monotonic` at which it is due. A late player does not catch up."""
    due, last = time.monotonic(), None
    for frame in frames:
        interval = 0.0 if last is None else frame.stamp - last
        due += (interval if 0 <= interval <= 10 * LONGEST_GAP else USUAL_INTERVAL) / speed
        due, last = max(due, time.monotonic()), frame.stamp
        yield due, frame


def replay(
    recording: Recording,
    progress: Callable[[Iterable[Frame]], Iterable[Frame]],
    *,
    speed: float,
    loop: bool,
    wait: float,
    ros_arguments: list[str],
) -> None:
    """Plays once somebody listens, or after `wait` seconds."""
    use_profile()
    rclpy.init(args=ros_arguments, signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    node = Node("player")
    try:
        player = Player(node, depth=recording.has_depth, colour=recording.has_colour)
        deadline = time.monotonic() + wait
        while not player.heard() and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(min(wait, 1.0))  # for the other listeners
        while True:
            for due, frame in on_schedule(progress(recording.frames()), speed):
                time.sleep(max(due - time.monotonic(), 0))
                player.publish(frame)
            if not loop:
                break
        time.sleep(0.3)  # for the last frame to arrive
    finally:
        node.destroy_node()
        rclpy.try_shutdown()
