"""The tracker node's picture of what it sees."""

from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.cameras.pairing import FOR_BODIES, KEPT, nearest
from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.drawing import overlay
from hand_pose_tracking.ros.camera_input import CameraInput
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.wire import messages


class DebugImage:
    """With both streams it shows the latest of each, and goes out with the colour frames."""

    def __init__(self, node: StreamNode) -> None:
        self._output = node.output(IMAGE, "debug_image", 1)
        self._with_bodies = node.setting("mode") != "hands"
        self._recent: deque[tuple[int, Any]] = deque(maxlen=KEPT)
        self._input = CameraInput(node, "depth", lambda *image: self._recent.append(image))
        self._depth: DepthImage | None = None
        self._hands: list[Hand] = []

    @property
    def wanted(self) -> bool:
        return self._output.wanted

    def poll(self) -> None:
        self._input.poll(wanted=self.wanted)

    def close(self) -> None:
        self._input.close()

    def show_hands(self, header: Any, stamp: int, hands: list[Hand]) -> None:
        self._hands = hands
        if found := nearest(stamp, self._recent, FOR_BODIES):
            with suppress(InputError):  # the preprocess node reports it
                self._depth = self._input.depth(found[1]).depth
                if not self._with_bodies:
                    self.show_bodies(header, None, [])

    def show_bodies(self, header: Any, rgb: np.ndarray | None, bodies: list[Body]) -> None:
        self._output.publish(
            messages.image(header, overlay(self._depth, self._hands, rgb, bodies), "bgr8")
        )
