"""Depth and colour from two topics: paired by their stamps, and related by /tf_static."""

import time
from collections.abc import Callable
from typing import Any

from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE, StaticTransforms
from hand_pose_tracking.cameras.pairing import PATIENCE, LivePairs
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.subscription import MatchedSubscription

STATIC_PUBLISHERS = 100
"""Each keeps a message for us."""


class Pairs:
    def __init__(
        self, node: StreamNode, tolerance: int, on_pair: Callable[[Any, Any | None], None]
    ) -> None:
        """`on_pair` gets every leading item, with its partner or None."""
        self._node, self._on_pair, self._settings = node, on_pair, node.camera_settings()
        self._pairs: LivePairs[Any, Any] = LivePairs(tolerance, patience=0)
        self._alarm = node.steady_timer(PATIENCE, self._deliver)
        self._alarm.cancel()
        self._transforms = StaticTransforms()
        self._static = MatchedSubscription(
            node, (TF_MESSAGE,), self._transforms.add, queue=STATIC_PUBLISHERS, latched=True
        )

    def poll(self, *, partnered: bool) -> None:
        """Nothing waits for a stream that nobody publishes."""
        self._pairs.patience = PATIENCE if partnered else 0
        # Between frames that are not optical, a transform would shift along the wrong axes.
        wanted = partnered and not self._node.setting("optical_frame")
        self._static.follow(self._node.resolve_topic_name(STATIC_TOPIC) if wanted else None)

    def close(self) -> None:
        self._pairs = LivePairs(self._pairs.tolerance, patience=0)
        self._alarm.cancel()
        self._static.close()

    def add_lead(self, stamp: int, item: Any) -> None:
        self._pairs.add_lead(stamp, item, time.monotonic())
        self._deliver()

    def add_partner(self, stamp: int, item: Any) -> None:
        self._pairs.add_partner(stamp, item, time.monotonic())
        self._deliver()

    def joined(self, depth: Frame, colour: Frame) -> Frame:
        extrinsics = self._transforms.between(depth.frame_id, colour.frame_id)
        return self._settings.joined(depth, colour, extrinsics)

    def _deliver(self) -> None:
        for lead, partner in self._pairs.ready(time.monotonic()):
            self._on_pair(lead, partner)
        if (deadline := self._pairs.deadline) is None:
            self._alarm.cancel()
        else:
            self._alarm.timer_period_ns = max(round((deadline - time.monotonic()) * NANOSECONDS), 1)
            self._alarm.reset()


def unrelated(frame: Frame) -> str:
    """Why `frame.colour` is None, though the frame has both images."""
    colour_frame = frame.colour_origin[1]
    if frame.colour_camera is None:
        return "the colour image has no CameraInfo of its size. Publish it, or set color_info_topic"
    return f"nothing on {STATIC_TOPIC} puts {colour_frame} beside {frame.frame_id}"
