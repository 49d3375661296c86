"""The messages that pass with every frame, as bytes.

rosbags reads an image without copying it, and builds a hand's points several times as fast as
rclpy's classes do.
"""

from typing import Any

from rclpy.node import Node

from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.types import typestore
from hand_pose_tracking.ros.convert import kind
from hand_pose_tracking.ros.qos import overrides

messages = bag_messages()


def unpack(serialised: bytes, name: str) -> Any:
    return typestore(ros1=False).deserialize_cdr(memoryview(serialised), name)


class Output:
    """A publisher of what `messages` builds."""

    def __init__(self, node: Node, name: str, topic: str, queue: int) -> None:
        options = overrides(node, "publisher", topic)
        self.publisher = node.create_publisher(
            kind(name), topic, queue, qos_overriding_options=options
        )
        self._name = name

    @property
    def wanted(self) -> bool:
        return bool(self.publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        self.publisher.publish(bytes(typestore(ros1=False).serialize_cdr(message, self._name)))
