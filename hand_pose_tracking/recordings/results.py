"""Trackers run over a recording."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """`hands` or `bodies` is None where that tracker did not see the frame."""

    frame: Frame
    hands: list[Hand] | None
    bodies: list[Body] | None


def track(
    frames: Iterable[Frame], hands: HandTracker | None, bodies: BodyTracker | None
) -> Iterator[Result]:
    complaint, any_hand = None, False
    for frame in frames:
        found = people = None
        if hands and (depth := frame.depth):
            found = hands.update(depth.pixels, depth.camera, frame.stamp, unit=depth.unit)
            any_hand |= bool(found)
            complaint = None if any_hand else depth.complaint()
        if bodies and frame.rgb is not None:
            stamp = frame.colour_origin[0] / NANOSECONDS
            if frame.colour and (depth := frame.depth):
                people = bodies.update(
                    frame.rgb, stamp, depth=depth.pixels, camera=depth.camera, unit=depth.unit
                )
            else:
                people = bodies.update(frame.rgb, stamp)
        if found is not None or people is not None:
            yield Result(frame, found, people)
    if complaint:
        logger.warning("No hand was found. %s", complaint)
