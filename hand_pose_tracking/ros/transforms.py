"""The newest of /tf and /tf_static. Unlike tf2, it tells age by arrival, and not by stamp."""

import math
import time
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE, StaticTransforms
from hand_pose_tracking.ros.convert import kind

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class LiveTransforms:
    def __init__(self, node: Node, lifetime: float) -> None:
        self._links: dict[str, tuple[Any, float]] = {}
        """By child frame: the transform, and when it expires."""
        node.create_subscription(kind(TF_MESSAGE), "/tf", partial(self._add, lifetime), 100)
        node.create_subscription(
            kind(TF_MESSAGE), STATIC_TOPIC, partial(self._add, math.inf), LATCHED
        )

    def _add(self, lifetime: float, message: Any) -> None:
        for stamped in message.transforms:
            self._links[stamped.child_frame_id.lstrip("/")] = stamped, time.monotonic() + lifetime

    def between(self, source: str, target: str) -> np.ndarray | None:
        """(4, 4) that takes points from `source` into `target`, if fresh transforms join them."""
        if source == target:
            return np.eye(4)
        above = {}
        for frame in (source.lstrip("/"), target.lstrip("/")):
            while frame not in above and self._links.get(frame, (None, 0))[1] > time.monotonic():
                above[frame] = self._links[frame][0]
                frame = above[frame].header.frame_id.lstrip("/")
        tree = StaticTransforms()
        tree.add(SimpleNamespace(transforms=above.values()))
        return tree.between(source, target)
