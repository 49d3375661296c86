"""A subscription that takes on its publishers' type and QoS."""

import logging
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.serde import SerdeError

from hand_pose_tracking.ros.convert import kind
from hand_pose_tracking.ros.qos import overrides
from hand_pose_tracking.ros.wire import unpack

QUEUE = 2
"""Under overload all but the newest frames are dropped. The second rides out a hiccup."""

logger = logging.getLogger(__name__)


class MatchedSubscription:
    """A reliable subscriber hears no best-effort publisher, and a best-effort one loses large
    images. So this subscribes only once it has seen the publishers, and again if they change."""

    def __init__(
        self,
        node: Node,
        kinds: tuple[str, ...],
        callback: Callable[[Any], None],
        *,
        queue: int = QUEUE,
        latched: bool = False,
    ) -> None:
        """`latched` also takes what was published before, if the publishers keep it."""
        self._node, self._kinds, self._callback = node, kinds, callback
        self._queue, self._latched = queue, latched
        self._subscription: Any = None
        self._terms: tuple[object, ...] = ()
        self._kind, self._complained = "", False
        self.publishers = 0
        self.is_new: Callable[[bytes], bool] = lambda serialised: True
        """Only messages of which this holds are unpacked and passed on."""

    def follow(self, topic: str | None) -> None:
        """`topic` is a resolved name."""
        if not topic:
            self.close()
            return
        publishers = [
            p for p in self._node.get_publishers_info_by_topic(topic) if p.topic_type in self._kinds
        ]
        if publishers:
            self._subscribe(topic, publishers[0].topic_type, [p.qos_profile for p in publishers])
        self.publishers = len(publishers)

    def _subscribe(self, topic: str, name: str, offers: list[QoSProfile]) -> None:
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        kept = self._latched and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        if (terms := (topic, name, reliable, kept)) == self._terms:
            return
        self.close()
        qos = QoSProfile(
            depth=self._queue,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE,
        )
        self._terms, self._kind = terms, name
        self._subscription = self._node.create_subscription(
            kind(name),
            topic,
            self._take,
            qos,
            raw=True,
            qos_overriding_options=overrides(self._node, "subscription", topic),
        )

    def _take(self, serialised: bytes) -> None:
        if not self.is_new(serialised):
            return
        try:
            message = unpack(serialised, self._kind)
        except SerdeError as error:
            if not self._complained:
                logger.warning("Skipping unreadable messages on %s: %s", self._terms[0], error)
            self._complained = True
        else:
            self._callback(message)

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription, self._terms, self.publishers = None, (), 0
