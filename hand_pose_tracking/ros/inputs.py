"""Subscriptions that find a camera's topics and take on their publishers' type and QoS."""

import logging
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.serde import SerdeError

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.ros.convert import kind
from hand_pose_tracking.ros.wire import unpack

QUEUE = 2
"""Under overload all but the newest frames are dropped. The second rides out a hiccup."""
DISCOVERY_SECONDS = 1.5
"""How long a lone camera must stay alone before it is taken."""
STAMP_END = 12
"""Bytes of a serialised message up to the end of its header's stamp."""

Preference = Callable[[str], str | None]
"""Given a stream's topic, names one to take instead whenever somebody publishes it."""

logger = logging.getLogger(__name__)


class Matched:
    """A reliable subscriber hears no best-effort publisher, and a best-effort one loses large
    images. So this subscribes only once it has seen the publishers, and again if they change."""

    def __init__(
        self,
        node: Node,
        kinds: tuple[str, ...],
        callback: Callable[[Any], None],
        queue: int = QUEUE,
    ) -> None:
        self._node, self._kinds, self._callback, self._queue = node, kinds, callback, queue
        self._subscription: Any = None
        self._terms: tuple[object, ...] = ()
        self._kind, self._complained = "", False
        self.is_new: Callable[[bytes], bool] = lambda serialised: True
        """Only messages of which this holds are unpacked and passed on."""

    def follow(self, topic: str | None) -> None:
        if not topic:
            self.close()
            return
        publishers = [
            p for p in self._node.get_publishers_info_by_topic(topic) if p.topic_type in self._kinds
        ]
        if not publishers:
            return
        offers = [publisher.qos_profile for publisher in publishers]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        # A calibration may be published once and kept. An old image is of no use.
        info = self._kinds == (topics.CAMERA_INFO,)
        kept = info and all(
            offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
        )
        if (terms := (topic, publishers[0].topic_type, reliable, kept)) != self._terms:
            self.close()
            qos = QoSProfile(
                depth=self._queue,
                reliability=ReliabilityPolicy.RELIABLE
                if reliable
                else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE,
            )
            self._terms, self._kind = terms, terms[1]
            self._subscription = self._node.create_subscription(
                kind(self._kind), topic, self._take, qos, raw=True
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
        self._subscription, self._terms = None, ()


class CameraInput:
    """The images of one stream, `depth` or `color`, and optionally their calibration."""

    def __init__(
        self,
        node: Node,
        stream: str,
        on_image: Callable[[Any], None],
        on_info: Callable[[], None] | None = None,
        *,
        queue: int = QUEUE,
        prefer: Preference | None = None,
    ) -> None:
        self._node, self._stream, self._on_info = node, stream, on_info
        self._images = Matched(node, (topics.IMAGE, topics.COMPRESSED), on_image, queue)
        self._infos = Matched(node, (topics.CAMERA_INFO,), self._take_info)
        self._infos.is_new = self._is_new_info
        self.calibration: Calibration | None = None
        self._prefer = prefer
        preset = topics.PRESETS.get(node.get_parameter("camera").value)
        named = node.get_parameter(f"{stream}_topic").value
        named = named or (preset and (preset.depth if stream == "depth" else preset.colour))
        self._own = self.topic = node.resolve_topic_name(named or f"{stream}/image")
        self._searching = not named and not self._remapped(f"{stream}/image")
        self._candidate: tuple[str | None, float] = (None, 0.0)
        self._trouble: str | None = None
        self._info = b""

    @property
    def info_topic(self) -> str:
        named, usual = (
            self._node.get_parameter(f"{self._stream}_info_topic").value,
            f"{self._stream}/camera_info",
        )
        if self.topic == self._own and (named or self._remapped(usual)):
            return self._node.resolve_topic_name(named or usual)
        return topics.info_topic(self.topic)

    def poll(self, *, wanted: bool = True) -> None:
        if wanted and self._searching:
            self._search()
        other = self._prefer(self._own) if self._prefer else None
        other = other and self._node.resolve_topic_name(other)
        topic = other if other and self._node.count_publishers(other) else self._own
        if topic != self.topic:
            self.topic, self.calibration = topic, None
        self._infos.follow(self.info_topic if wanted and self._on_info else None)
        self._images.follow(self.topic if wanted else None)

    def silence(self) -> str:
        return (
            self._trouble
            or f"No image on {self.topic}. Start the camera, or set camera or {self._stream}_topic."
        )

    def close(self) -> None:
        self.poll(wanted=False)

    def _is_new_info(self, serialised: bytes) -> bool:
        """It comes with every image, and seldom changes."""
        last, self._info = self._info, serialised[STAMP_END:]
        return not self.calibration or self._info != last

    def _take_info(self, message: Any) -> None:
        self.calibration = Calibration.of_message(message)
        if self._on_info:
            self._on_info()

    def _remapped(self, name: str) -> bool:
        return self._node.resolve_topic_name(name) != self._node.resolve_topic_name(
            name, only_expand=True
        )

    def _search(self) -> None:
        """Once found, a camera is kept: another that appears later is somebody else's."""
        node, self._trouble = self._node, None
        if node.count_publishers(self._own):
            self._searching = False
            return
        fits = topics.looks_like_depth if self._stream == "depth" else topics.looks_like_colour
        names = [
            name
            for name, kinds in node.get_topic_names_and_types()
            if {topics.IMAGE, topics.COMPRESSED} & set(kinds)
            and name.startswith(node.get_namespace().rstrip("/") + "/")
            and fits(name)
            and node.count_publishers(name)
        ]
        try:
            found = topics.only_camera(
                names, self._stream.replace("color", "colour"), f"{self._stream}_topic"
            )
        except InputError as error:
            found, self._trouble = None, str(error)
        if found != self._candidate[0]:
            self._candidate = (found, time.monotonic())
        elif found and time.monotonic() - self._candidate[1] > DISCOVERY_SECONDS:
            self._own, self._searching = found, False
            logger.info("Found the %s topic %s.", self._stream, found)
