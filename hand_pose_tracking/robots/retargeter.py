"""From a human hand's joints to a robot hand's."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hand_pose_tracking.core.clock import USUAL_INTERVAL, FrameClock
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.robots.urdf import read_urdf

SIGNS = {"right": 1.0, "left": -1.0, None: 0.0}
PALM_LENGTHS = (0.02, 0.25)


class Retargeter:
    """Follows one human hand with the hand or gripper of a URDF."""

    def __init__(self, urdf: str | Path, *, tips: Mapping[str, str] | None = None) -> None:
        robot = read_urdf(Path(urdf).expanduser())
        # numba is slow to import
        from hand_pose_tracking.robots.follower import Follower
        from hand_pose_tracking.robots.hand import find_hand

        hand = find_hand(robot, tips or {})
        self.name, self.palm, self.side = robot.name, hand.palm, hand.side
        self.tips = {name: finger.tip for name, finger in hand.fingers.items()}
        self.joints = {
            name: joint
            for name, joint in robot.joints.items()
            if joint.moves and joint.driver in hand.drivers
        }
        """The fingers' joints, with those that mimic them. Never an arm's or a wrist's."""
        self.joint_names = tuple(self.joints)
        self.driven_names = tuple(hand.drivers)
        """Without the mimic joints."""
        self._couplings = [
            (name, hand.drivers.index(joint.driver), joint.multiplier, joint.offset)
            for name, joint in self.joints.items()
        ]
        self.opened = self.positions(hand.opened)
        """The positions of the open hand."""
        self._follower = Follower(hand)
        self.reset()

    def __str__(self) -> str:
        kind = "a gripper" if self._follower.hand.closed is not None else "a hand with no side"
        mimics = len(self.joints) - len(self.driven_names)
        return (
            f"{self.name}: {f'a {self.side} hand' if self.side else kind} on '{self.palm}'. "
            f"Joints: {len(self.driven_names)} driven, {mimics} mimic. Tips: "
            + ", ".join(f"{finger} '{link}'" for finger, link in self.tips.items())
            + "."
        )

    def reset(self) -> None:
        self._clock = FrameClock()
        self._follower.reset()

    def update(
        self, joints: ArrayLike | None, stamp: float, side: str | None = None
    ) -> dict[str, float]:
        """Radians or metres for `joints` (21, 3), in metres, MediaPipe's order and any frame.

        `side` is the operator's; without it, it is told from the joints. When `stamp`, in seconds,
        goes back or jumps by over 1.5, smoothing starts anew.
        """
        points = _checked(joints)
        if side not in SIGNS:
            raise unknown("side", side, ("left", "right"))
        if (interval := self._clock.tick(stamp)) is None:
            self._follower.reset()
        return self.positions(
            self._follower.follow(points, SIGNS[side], interval or USUAL_INTERVAL)
        )

    def positions(self, driven: np.ndarray) -> dict[str, float]:
        """Of all joints, from those of `driven_names`."""
        values = driven.tolist()
        return {name: values[at] * factor + offset for name, at, factor, offset in self._couplings}

    def outline(self) -> dict[str, np.ndarray]:
        """For drawing the last update: each finger's line from the wrist, in the palm's frame."""
        return self._follower.outline()


def _checked(joints: ArrayLike | None) -> np.ndarray:
    if joints is None:
        raise InputError("Retargeting needs 21 joints, and this hand's skeleton has fewer.")
    try:
        points = np.array(joints, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The joints must be numbers of shape (21, 3): {error}") from error
    if points.shape != (21, 3):
        raise InputError(f"The joints must have the shape (21, 3), not {points.shape}.")
    if not math.isfinite(points.sum()):
        raise InputError("The joints must be finite. Leave out a frame in which they are unknown.")
    palm = math.dist(points[0].tolist(), points[9].tolist())
    if not PALM_LENGTHS[0] < palm < PALM_LENGTHS[1]:
        raise InputError(f"The joints must be in metres, but the palm is {palm:.3g} long.")
    return points
