"""One stream of one camera: its images, and their calibration."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.image_messages import colour_pixels, depth_pixels
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.discovery import TopicChoice
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.subscription import MatchedSubscription
from hand_pose_tracking.ros.wire import messages

STAMP_END = 12
"""Bytes of a serialised message up to the end of its header's stamp."""
SWITCH_SECONDS = 1.0
"""How long a camera must be silent before another on its topic is taken: its ids end before."""
SEPARATE = "Give each camera a namespace of its own."


class CameraInput:
    def __init__(
        self,
        node: StreamNode,
        stream: str,
        on_image: Callable[[int, Any], None],
        on_info: Callable[[], None] = lambda: None,
        *,
        beside: Callable[[], str] | None = None,
        prefer: Callable[[str], str | None] = lambda topic: None,
    ) -> None:
        """`on_image` gets each stamp and message, undecoded. Given the stream's topic, `prefer`
        names one to take instead whenever somebody publishes it. See `TopicChoice` for the rest."""
        self._node, self._stream, self._settings = node, stream, node.camera_settings()
        self._on_image, self._on_info, self._prefer = on_image, on_info, prefer
        self._choice = TopicChoice(node, stream, beside)
        self.topic = self._choice.topic
        usual = f"{stream}/camera_info"
        self._named_info = node.topic(f"{stream}_info_topic") or (
            node.resolve_topic_name(usual) if node.remapped(usual) else ""
        )
        self._images = MatchedSubscription(node, (topics.IMAGE, topics.COMPRESSED), self._take)
        self._infos = MatchedSubscription(
            node, (topics.CAMERA_INFO,), self._take_info, latched=True
        )
        self._infos.is_new = self._is_new_info
        self._calibrations: dict[str, Calibration] = {}
        self._info, self._frame_id = b"", ""
        self._stamp: int | None = None
        self._heard = self._other_heard = -math.inf
        self._clashes = deque([-math.inf] * 2, maxlen=2)
        self.unstamped = False
        """Whether the images come without stamps, and get the time of their arrival."""

    @property
    def published(self) -> bool:
        return self._images.publishers > 0

    @property
    def info_topic(self) -> str:
        own = self.topic == self._choice.topic
        return self._named_info if own and self._named_info else topics.info_topic(self.topic)

    @property
    def calibration(self) -> Calibration | None:
        """That of the images' frame, or else the latest: a driver may name the two differently."""
        latest = next(reversed(self._calibrations.values()), None)
        return self._calibrations.get(self._frame_id, latest)

    def depth(self, message: Any) -> Frame:
        pixels = depth_pixels(message)
        if not self.calibration:
            raise InputError(
                f"No CameraInfo on {self.info_topic}. Publish it, or set depth_info_topic."
            )
        depth = self._settings.depth(pixels, self.calibration, self.topic)
        return Frame(nanoseconds_of(message), message.header.frame_id, depth)

    def colour(self, message: Any) -> Frame:
        origin = nanoseconds_of(message), message.header.frame_id
        return self._settings.colour_frame(
            *origin, colour_pixels(message), self.calibration, self.topic
        )

    def poll(self, *, wanted: bool = True) -> None:
        if wanted:
            self._choice.poll()
        other = self._prefer(self._choice.topic)
        other = other and self._node.resolve_topic_name(other)
        topic = other if other and self._node.count_publishers(other) else self._choice.topic
        if topic != self.topic:
            self.topic, self._calibrations, self._heard = topic, {}, -math.inf
        self._infos.follow(self.info_topic if wanted else None)
        self._images.follow(self.topic if wanted else None)

    def close(self) -> None:
        self.poll(wanted=False)

    def silence(self) -> str:
        if self._mixed():
            return f"Two cameras publish on {self.topic}, under one frame_id. {SEPARATE}"
        return (
            self._choice.trouble
            or f"No image on {self.topic}. Start the camera, or set camera or {self._stream}_topic."
        )

    def warning(self) -> str | None:
        if time.monotonic() - self._other_heard < SWITCH_SECONDS:
            return f"Two cameras publish on {self.topic}; only {self._frame_id} is used. {SEPARATE}"
        if self.unstamped:
            return f"The images on {self.topic} have no stamps, and get the time of their arrival."
        return None

    def _take(self, message: Any) -> None:
        now, header, stamp = time.monotonic(), message.header, nanoseconds_of(message)
        if header.frame_id != self._frame_id and now - self._heard < SWITCH_SECONDS:
            self._other_heard = now
            return
        self.unstamped = stamp == self._stamp == 0
        if self._stamp is not None and stamp <= self._stamp:
            self._clashes.append(now)
        self._frame_id, self._stamp, self._heard = header.frame_id, stamp, now
        if self.unstamped:
            stamp = self._node.get_clock().now().nanoseconds
            message.header = messages.header(stamp, header.frame_id)
        if not self._mixed():
            self._on_image(stamp, message)

    def _mixed(self) -> bool:
        """A second publisher may be idle, or a dead driver's. It is sending if the stamps keep
        falling out of order, or the calibration keeps changing."""
        return self._images.publishers > 1 and time.monotonic() - self._clashes[0] < SWITCH_SECONDS

    def _is_new_info(self, serialised: bytes) -> bool:
        """It comes with every image, and seldom changes."""
        last, self._info = self._info, serialised[STAMP_END:]
        return not self._calibrations or self._info != last

    def _take_info(self, message: Any) -> None:
        frame_id, calibration = message.header.frame_id, Calibration.of_message(message)
        if self._calibrations.pop(frame_id, calibration) != calibration:
            self._clashes.append(time.monotonic())
        self._calibrations[frame_id] = calibration
        self._on_info()
