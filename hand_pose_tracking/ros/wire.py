"""The messages that pass with every frame, as bytes.

rosbags reads an image without copying it, and builds a hand's points several times as fast as
rclpy's classes do.
"""

from typing import Any

import numpy as np
from rclpy.node import Node

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.hands.crop import CROP_PIXELS, Cube, HandCrop
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.types import typestore
from hand_pose_tracking.ros.convert import kind

CROPS = "hand_pose_tracking/msg/HandCropArray"

messages = bag_messages()


def unpack(serialised: bytes, name: str) -> Any:
    return typestore(ros1=False).deserialize_cdr(memoryview(serialised), name)


class Output:
    """A publisher of what `messages` builds."""

    def __init__(self, node: Node, name: str, topic: str, queue: int) -> None:
        self.publisher, self._name = node.create_publisher(kind(name), topic, queue), name

    @property
    def wanted(self) -> bool:
        return bool(self.publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        self.publisher.publish(bytes(typestore(ros1=False).serialize_cdr(message, self._name)))


def crops_message(header: Any, crops: list[HandCrop]) -> Any:
    items = [
        messages.kind("hand_pose_tracking/msg/HandCrop")(
            id=crop.id,
            age=crop.age,
            presence=crop.presence,
            right=crop.right,
            centre=crop.cube.centre,
            rotation=crop.cube.rotation.ravel(),
            edge=crop.cube.edge,
            pixels=crop.pixels.ravel(),
        )
        for crop in crops
    ]
    return messages.kind(CROPS)(header=header, crops=items)


def crops_of(message: Any) -> list[HandCrop]:
    crops = []
    for item in message.crops:
        if len(item.pixels) != CROP_PIXELS**2 or not item.centre[2] > 0 or not item.edge > 0:
            raise InputError(
                f"A crop needs {CROP_PIXELS}x{CROP_PIXELS} pixels and a cube before the camera."
            )
        # Copied, because numpy sums unaligned numbers in another order than the API's.
        cube = Cube(np.array(item.centre), np.array(item.rotation).reshape(3, 3), item.edge)
        pixels = item.pixels.reshape(CROP_PIXELS, CROP_PIXELS)
        crops.append(HandCrop(item.id, item.age, item.presence, item.right, cube, pixels))
    return crops
