"""The tracker node's picture of what it sees."""

from typing import Any

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.drawing import overlay
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.wire import messages


class DebugImage:
    """With both streams it shows the latest of each, and goes out with the colour frames."""

    def __init__(self, node: StreamNode) -> None:
        self._output = node.output(IMAGE, "debug_image", 1)
        self._with_bodies = node.setting("mode") != "hands"
        self._depth: DepthImage | None = None
        self._hands: list[Hand] = []

    @property
    def wanted(self) -> bool:
        return self._output.wanted

    def show_hands(self, header: Any, depth: DepthImage | None, hands: list[Hand]) -> None:
        self._depth, self._hands = depth or self._depth, hands
        if depth and not self._with_bodies:
            self.show_bodies(header, None, [])

    def show_bodies(self, header: Any, rgb: np.ndarray | None, bodies: list[Body]) -> None:
        self._output.publish(
            messages.image(header, overlay(self._depth, self._hands, rgb, bodies), "bgr8")
        )
