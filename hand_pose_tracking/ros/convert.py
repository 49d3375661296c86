"""rclpy's side of the message mapping, and the crops that pass between the nodes."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from hand_pose_tracking.errors import InputError
from hand_pose_tracking.hands.cube import CROP_PIXELS, Cube
from hand_pose_tracking.hands.finder import HandCrop
from hand_pose_tracking.recordings.messages import Messages


@cache
def kind(name: str) -> Any:
    package, _, message = name.split("/")
    return getattr(import_module(f"{package}.msg"), message)


def numbers(values: np.ndarray) -> array.array:
    """Anything but an `array.array` is checked and copied by rclpy one number at a time."""
    result = array.array(values.dtype.char)
    result.frombytes(values.data.cast("B"))
    return result


messages = Messages(kind, numbers)


def crops_message(header: Any, crops: list[HandCrop]) -> Any:
    items = [
        kind("hand_pose_tracking/msg/HandCrop")(
            id=crop.id,
            age=crop.age,
            presence=crop.presence,
            right=crop.right,
            centre=crop.cube.centre,
            rotation=crop.cube.rotation.ravel(),
            edge=crop.cube.edge,
            pixels=numbers(crop.pixels),
        )
        for crop in crops
    ]
    return kind("hand_pose_tracking/msg/HandCropArray")(header=header, crops=items)


def crops_of(message: Any) -> list[HandCrop]:
    crops = []
    for item in message.crops:
        if len(item.pixels) != CROP_PIXELS**2 or not item.centre[2] > 0 or not item.edge > 0:
            raise InputError(
                f"A crop needs {CROP_PIXELS}x{CROP_PIXELS} pixels and a cube before the camera."
            )
        cube = Cube(item.centre, item.rotation.reshape(3, 3), item.edge)
        pixels = np.frombuffer(item.pixels, np.float32).reshape(CROP_PIXELS, CROP_PIXELS)
        crops.append(HandCrop(item.id, item.age, item.presence, item.right, cube, pixels))
    return crops
