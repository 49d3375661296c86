"""rclpy's side of the message mapping: for markers, and for playing frames as a driver does."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from hand_pose_tracking.recordings.messages import Messages

OUTPUTS = {
    "hands": "hand_pose_tracking/msg/HandArray",
    "bodies": "hand_pose_tracking/msg/BodyArray",
}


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
