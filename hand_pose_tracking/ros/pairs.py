"""Depth and colour from two topics, paired by their stamps."""

import time
from collections.abc import Callable
from typing import Any

from hand_pose_tracking.cameras.pairing import PATIENCE, LivePairs
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.ros.node import StreamNode


class Pairs:
    def __init__(
        self, node: StreamNode, tolerance: int, on_pair: Callable[[Any, Any | None], None]
    ) -> None:
        """`on_pair` gets every leading item, with its partner or None."""
        self._on_pair = on_pair
        self._pairs: LivePairs[Any, Any] = LivePairs(tolerance, patience=0)
        self._alarm = node.steady_timer(PATIENCE, self._deliver)
        self._alarm.cancel()

    def poll(self, *, partnered: bool) -> None:
        """Nothing waits for a stream that nobody publishes."""
        self._pairs.patience = PATIENCE if partnered else 0

    def close(self) -> None:
        self._pairs = LivePairs(self._pairs.tolerance, patience=0)
        self._alarm.cancel()

    def add_lead(self, stamp: int, item: Any) -> None:
        self._pairs.add_lead(stamp, item, time.monotonic())
        self._deliver()

    def add_partner(self, stamp: int, item: Any) -> None:
        self._pairs.add_partner(stamp, item, time.monotonic())
        self._deliver()

    def _deliver(self) -> None:
        for lead, partner in self._pairs.ready(time.monotonic()):
            self._on_pair(lead, partner)
        if (deadline := self._pairs.deadline) is None:
            self._alarm.cancel()
        else:
            self._alarm.timer_period_ns = max(round((deadline - time.monotonic()) * NANOSECONDS), 1)
            self._alarm.reset()
