"""Gestures as messages, for the tracker node and for bags."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.messages import Messages

GESTURES_MESSAGE = "hand_pose_tracking/msg/GestureArray"
NO_BODY = -1


def gestures_message(
    messages: Messages, header: Any, hands: Iterable[Hand], bodies: Mapping[int, int]
) -> Any:
    """`bodies` gives a body's id by its hand's."""
    gestures = []
    for hand in hands:
        origin, direction = hand.ray or np.zeros((2, 3))
        x, y, z = direction.tolist()
        gestures.append(
            messages.kind("hand_pose_tracking/msg/Gesture")(
                id=hand.id,
                side=hand.side,
                gesture=hand.gesture,
                ray_origin=messages.points(origin[None])[0],
                ray_direction=messages.kind("geometry_msgs/msg/Vector3")(x=x, y=y, z=z),
                body_id=bodies.get(hand.id, NO_BODY),
            )
        )
    return messages.kind(GESTURES_MESSAGE)(header=header, gestures=gestures)
