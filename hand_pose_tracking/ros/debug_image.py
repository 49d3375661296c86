"""The tracker node's picture of what it sees."""

from collections import deque
from contextlib import suppress
from typing import Any

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.cameras.pairing import FOR_BODIES, KEPT, nearest
from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.drawing import overlay
from hand_pose_tracking.ros.camera_input import CameraInput
from hand_pose_tracking.ros.extrinsics import Extrinsics
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.wire import messages

LOOK_BACK = 4 * FOR_BODIES
"""Nanoseconds. A picture a few frames old is better than one that flickers to depth and back."""


class DebugImage:
    """With both streams it shows the latest of each, and goes out with the colour frames."""

    def __init__(self, node: StreamNode) -> None:
        self._output = node.output(IMAGE, "debug_image", 1)
        self._with_bodies = node.setting("mode") != "hands"
        self._own_colour = node.setting("use_color") and not self._with_bodies
        self._depths: deque[tuple[int, Any]] = deque(maxlen=KEPT)
        self._colours: deque[tuple[int, Any]] = deque(maxlen=KEPT)
        self._depth = CameraInput(node, "depth", lambda *image: self._depths.append(image))
        self._colour = CameraInput(
            node,
            "color",
            lambda *image: self._colours.append(image),
            beside=lambda: self._depth.topic,
        )
        self._extrinsics = Extrinsics(node)
        self._frame: Frame | None = None
        self._hands: list[Hand] = []

    @property
    def wanted(self) -> bool:
        return self._output.wanted

    def poll(self) -> None:
        """For hands, whose images the node has no other use for."""
        wanted = self.wanted
        self._depth.poll(wanted=wanted)
        self._colour.poll(wanted=wanted and self._own_colour)
        self._extrinsics.poll(wanted=wanted)

    def close(self) -> None:
        for part in (self._depth, self._colour, self._extrinsics):
            part.close()

    def show_hands(self, header: Any, stamp: int, hands: list[Hand]) -> None:
        self._hands, colour = hands, None
        with suppress(InputError):  # the preprocess node reports it
            if found := nearest(stamp, self._depths, LOOK_BACK):
                self._frame = self._depth.depth(found[1])
            if found := nearest(stamp, self._colours, LOOK_BACK):
                colour = self._colour.colour(found[1])
        if self._frame and not self._with_bodies:
            self.show_bodies(header, colour, [])

    def show_bodies(self, header: Any, colour: Frame | None, bodies: list[Body]) -> None:
        frames = [frame for frame in (self._frame, colour) if frame]
        frame = self._extrinsics.joined(*frames) if len(frames) == 2 else frames[0]
        picture = overlay(frame.depth, self._hands, frame.rgb, bodies, colour=frame.colour)
        self._output.publish(messages.image(header, picture, "bgr8"))
