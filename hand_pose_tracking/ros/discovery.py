"""Which topic has a camera's stream: the one that the user named, or one that is found."""

import logging
import time
from collections.abc import Callable

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.ros.node import StreamNode

DISCOVERY_SECONDS = 1.5
"""How long a lone camera must stay alone before it is taken."""

logger = logging.getLogger(__name__)


class TopicChoice:
    """Once found, a camera is kept: another that appears later is somebody else's."""

    def __init__(
        self, node: StreamNode, stream: str, beside: Callable[[], str] | None = None
    ) -> None:
        """`stream` is `depth` or `color`. With `beside`, which gives a depth topic, only that
        camera's colour is looked for."""
        self._node, self._stream, self._beside = node, stream, beside
        named, usual = node.topic(f"{stream}_topic"), f"{stream}/image"
        preset = topics.PRESETS.get(node.setting("camera"))
        self._searching = not named and not node.remapped(usual)
        self._named_depth = node.topic("depth_topic")
        if preset:
            self._named_depth = self._named_depth or node.resolve_topic_name(preset.depth)
            usual = preset.depth if stream == "depth" else preset.colour
            # A driver's versions differ in their names for colour, but not for depth.
            self._searching = not named and stream == "color"
            self._beside = beside or (lambda: self._named_depth)
        self.topic = named or node.resolve_topic_name(usual)
        self.trouble: str | None = None
        self._candidate: tuple[str | None, float] = (None, 0.0)

    def poll(self) -> None:
        self.trouble = None
        if not self._searching or self._node.count_publishers(self.topic):
            self._searching = False
            return
        try:
            found = self._search()
        except InputError as error:
            found, self.trouble = None, str(error)
        if found != self._candidate[0]:
            self._candidate = (found, time.monotonic())
        elif found and time.monotonic() - self._candidate[1] > DISCOVERY_SECONDS:
            self.topic, self._searching = found, False
            logger.info("Found the %s topic %s.", self._stream, found)

    def _search(self) -> str | None:
        node = self._node
        images = [
            name
            for name, kinds in node.get_topic_names_and_types()
            if {topics.IMAGE, topics.COMPRESSED} & set(kinds) and node.count_publishers(name)
        ]
        if self._beside:
            return topics.colour_beside(self._beside(), images)
        ours = [name for name in images if name.startswith(node.get_namespace().rstrip("/") + "/")]
        if self._stream == "depth":
            named = list(filter(topics.looks_like_depth, ours))
            return topics.only_camera(named, "depth", "depth_topic")
        found = topics.colour_beside(self._named_depth, images) if self._named_depth else None
        named = list(filter(topics.looks_like_colour, ours))
        return found or topics.only_camera(named, "colour", "color_topic")
