"""The last few images of a stream, to pair with other messages by stamp."""

from collections import deque
from typing import Any

from hand_pose_tracking.cameras.image_messages import depth_pixels
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.inputs import CameraInput, Preference
from hand_pose_tracking.ros.node import StreamNode

KEPT = 12
NEAR_ENOUGH = 50_000_000
"""Nanoseconds between a depth image and the frame that it is used for."""


class RecentDepth:
    """Undecoded until asked for: most are never needed."""

    def __init__(self, node: StreamNode, prefer: Preference | None = None) -> None:
        self._images: deque[Any] = deque(maxlen=KEPT)
        self._settings = node.camera_settings()
        self.input = CameraInput(
            node, "depth", lambda image: self._images.append(image), lambda: None, prefer=prefer
        )

    def at(self, stamp: int, frame_id: str | None = None) -> DepthImage | None:
        """The usable image nearest to a stamp; with `frame_id`, only one in that frame."""
        image = min(
            reversed(self._images), key=lambda i: abs(nanoseconds_of(i) - stamp), default=None
        )
        if (
            image is None
            or not self.input.calibration
            or abs(nanoseconds_of(image) - stamp) > NEAR_ENOUGH
        ):
            return None
        if frame_id not in (None, image.header.frame_id):
            return None
        try:
            return self._settings.depth(
                depth_pixels(image), self.input.calibration, self.input.topic
            )
        except InputError:
            return None
