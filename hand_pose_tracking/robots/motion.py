"""Commands that make for the hand's goals within the limits of speed and space."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.robots.grip import opening
from hand_pose_tracking.robots.retargeter import Retargeter
from hand_pose_tracking.robots.settings import TeleopSettings

EASING_SECONDS = 0.05
"""Spreads the step from one camera frame to the next over the commands between them."""
LEVER = 0.05
"""Metres for a radian: a sliding joint may move as fast as a short finger's tip."""
SEEN = 0.2
"""The least confidence of a fingertip that fingers and gripper follow."""


@dataclass(frozen=True)
class Pose:
    position: np.ndarray
    rotation: Rotation

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Pose":
        return cls(matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]))


def _within(vector: np.ndarray, length: float) -> np.ndarray:
    return vector * min(1.0, length / (math.hypot(*vector) + 1e-12))


class ArmMotion:
    """One engagement: the end effector moves from where it is as the palm does from where it is."""

    def __init__(self, settings: TeleopSettings, robot: Pose, palm: Pose) -> None:
        self._settings, self._robot, self._palm = settings, robot, palm
        self.pose = self._goal = robot
        self.twist = np.zeros(6)

    def follow(self, palm: Pose) -> None:
        settings, robot = self._settings, self._robot
        shift = _within(settings.scale * (palm.position - self._palm.position), settings.max_travel)
        turn = _within((palm.rotation * self._palm.rotation.inv()).as_rotvec(), settings.max_turn)
        # A robot that starts outside the workspace is not pulled in, and gets no further out.
        low, high = settings.workspace
        low, high = np.minimum(low, self.pose.position), np.maximum(high, self.pose.position)
        position = (robot.position + shift).clip(low, high)
        self._goal = Pose(position, Rotation.from_rotvec(turn) * robot.rotation)

    def advance(self, seconds: float) -> None:
        settings, goal, pose = self._settings, self._goal, self.pose
        rate = 1 / max(EASING_SECONDS, seconds)
        linear = _within(rate * (goal.position - pose.position), settings.max_speed)
        turn = (goal.rotation * pose.rotation.inv()).as_rotvec()
        angular = _within(rate * turn, settings.max_turn_speed)
        rotation = Rotation.from_rotvec(angular * seconds) * pose.rotation
        self.pose = Pose(pose.position + linear * seconds, rotation)
        self.twist = np.concatenate([linear, angular])


class FingerMotion:
    """The gripper's width and a robot hand's joints. Both start open, unless told otherwise."""

    def __init__(self, settings: TeleopSettings, retargeter: Retargeter | None) -> None:
        self._settings, self._retargeter = settings, retargeter
        self._names, opened, speeds = [], [settings.gripper_width], [settings.max_gripper_speed]
        if retargeter:
            self._names = list(retargeter.driven_names)
            opened += [retargeter.opened[name] for name in self._names]
            speeds += [self._speed(retargeter, name) for name in self._names]
        self._values, self._speeds = np.array(opened), np.array(speeds)
        self._goals = self._values

    def _speed(self, retargeter: Retargeter, driver: str) -> float:
        """At which neither this joint nor one that mimics it is too fast."""
        most = self._settings.max_joint_speed
        return min(
            min(joint.velocity, most * (LEVER if joint.kind == "prismatic" else 1))
            / abs(joint.multiplier)
            for joint in retargeter.joints.values()
            if joint.driver == driver and joint.multiplier
        )

    @property
    def width(self) -> float:
        return float(self._values[0])

    @property
    def joints(self) -> dict[str, float]:
        return self._retargeter.positions(self._values[1:]) if self._retargeter else {}

    def start(self, width: float | None, joints: Mapping[str, float]) -> None:
        """From the positions that the robot reports, and otherwise from the last command."""
        known = [width, *map(joints.get, self._names)]
        self._values = self._goals = np.array(
            [last if now is None else now for now, last in zip(known, self._values, strict=True)]
        )
        if self._retargeter:
            self._retargeter.reset()

    def follow(self, hand: Hand, stamp: float) -> None:
        """A hidden fingertip is a guess, and a guess must not close a gripper."""
        thumb, index = (finger[-1] for finger in hand.skeleton.fingers[:2])
        if min(hand.joint_confidence[[thumb, index]]) < SEEN:
            self._goals = self._values
            return
        goals = [self._settings.gripper_width * opening(math.dist(*hand.joints[[thumb, index]]))]
        if self._retargeter:
            joints = self._retargeter.update(hand.landmarks, stamp, hand.side)
            goals += [joints[name] for name in self._names]
        self._goals = np.array(goals)

    def advance(self, seconds: float) -> None:
        wanted = (self._goals - self._values) / max(EASING_SECONDS, seconds)
        self._values = self._values + wanted.clip(-self._speeds, self._speeds) * seconds
