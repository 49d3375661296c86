"""Trackers run over a recording."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.link import link_hands
from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.recordings.palm_frames import PalmFrames
from hand_pose_tracking.robots.retargeter import Retargeter

RECENT = 0.3
"""Seconds for which a colour image and its bodies stand in for missing ones."""


class RobotPose(NamedTuple):
    joints: dict[str, float]
    outline: dict[str, np.ndarray]
    """As `Retargeter.outline` gives it."""


@dataclass(frozen=True)
class Result:
    """`hands` or `bodies` is None where that tracker did not see the frame. Mappings are by the
    hands' ids."""

    frame: Frame
    hands: list[Hand] | None
    bodies: list[Body] | None
    palm_frames: Mapping[int, str] = field(default_factory=dict)
    body_ids: Mapping[int, int] = field(default_factory=dict)
    robots: Mapping[int, RobotPose] = field(default_factory=dict)


def track(
    frames: Iterable[Frame],
    hands: HandTracker | None,
    bodies: BodyTracker | None,
    robot: Retargeter | None = None,
    *,
    colour_for_hands: bool = True,
) -> Iterator[Result]:
    palms, robots, frame_id = PalmFrames(), _Robots(robot) if robot else None, None
    seen: tuple[float, list[Body], ColourImage] | None = None
    for frame in frames:
        colour, result = frame.colour, Result(frame, None, None)
        if bodies and frame.rgb is not None and frame.borrowed != "colour":
            result = replace(result, bodies=(people := _bodies(bodies, frame, colour)))
            seen = (frame.stamp, people, colour) if colour else seen
        if hands and frame.depth and frame.borrowed != "depth":
            if frame_id not in (None, frame.frame_id):
                hands.reset()  # another camera has taken over
            frame_id = frame.frame_id
            found = _hands(hands, frame, colour if colour_for_hands else None)
            living = hands.estimator.ids
            result = replace(result, hands=found, palm_frames=palms.update(found, living))
            if seen and abs(frame.stamp - seen[0]) < RECENT:
                links = link_hands(found, seen[1], seen[2].camera, seen[2].from_depth)
                result = replace(result, body_ids=links)
            if robots:
                result = replace(result, robots=robots.update(found, living, frame.stamp))
        if result.hands is not None or result.bodies is not None:
            yield result


def _hands(tracker: HandTracker, frame: Frame, colour: ColourImage | None) -> list[Hand]:
    assert frame.depth
    return tracker.update(
        frame.depth.pixels,
        frame.depth.camera,
        frame.stamp,
        unit=frame.depth.unit,
        color=frame.rgb if colour else None,
        color_camera=frame.colour_camera if colour else None,
        depth_to_color=frame.depth_to_colour if colour else None,
    )


def _bodies(tracker: BodyTracker, frame: Frame, colour: ColourImage | None) -> list[Body]:
    assert frame.rgb is not None
    stamp = frame.colour_origin[0] / NANOSECONDS
    if not colour or not frame.depth:
        return tracker.update(frame.rgb, stamp)
    return tracker.update(
        frame.rgb,
        stamp,
        depth=frame.depth.pixels,
        camera=frame.depth.camera,
        unit=frame.depth.unit,
        color_camera=frame.colour_camera,
        depth_to_color=frame.depth_to_colour,
    )


class _Robots:
    """A copy of the robot follows each hand."""

    def __init__(self, robot: Retargeter) -> None:
        self._robot = robot
        self._following: dict[int, Retargeter] = {}

    def update(
        self, hands: list[Hand], living: Collection[int], stamp: float
    ) -> dict[int, RobotPose]:
        self._following = {id_: robot for id_, robot in self._following.items() if id_ in living}
        poses = {}
        for hand in hands:
            robot = self._following[hand.id] = self._following.get(hand.id) or deepcopy(self._robot)
            assert hand.landmarks is not None
            poses[hand.id] = RobotPose(
                robot.update(hand.landmarks, stamp, hand.side), robot.outline()
            )
        return poses
