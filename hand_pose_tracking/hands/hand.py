"""A tracked hand."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hand_pose_tracking.core.geometry import unit
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.hands import anatomy
from hand_pose_tracking.hands.gestures import Sample, steady_gesture
from hand_pose_tracking.kinematics.hand import JOINT_NAMES, MOVING
from hand_pose_tracking.kinematics.inverse import angles_of


class Ray(NamedTuple):
    origin: np.ndarray
    """Metres in the camera's optical frame."""
    direction: np.ndarray
    """A unit vector."""


@dataclass(frozen=True)
class Hand:
    id: int
    side: str
    """`left` or `right`."""
    confidence: float
    joints: np.ndarray
    """(J, 3) metres in the camera's optical frame."""
    joint_confidence: np.ndarray
    position: np.ndarray
    """Of the palm."""
    orientation: np.ndarray
    """Quaternion x, y, z, w. The x axis points to the fingers, z out of the back of the hand."""
    pinch: float
    grab: float
    skeleton: Skeleton
    history: tuple[Sample, ...] = field(default=(), repr=False, compare=False)
    """This frame and those just before it, which steady the gesture."""

    @property
    def landmarks(self) -> np.ndarray | None:
        """(21, 3): the joints in MediaPipe's order. None if the skeleton has fewer."""
        return None if (order := self.skeleton.landmarks) is None else self.joints[order]

    @cached_property
    def angles(self) -> dict[str, float]:
        """Radians, by the joint names of the shipped URDFs. Empty without `landmarks`."""
        if (landmarks := self.landmarks) is None:
            return {}
        angles = angles_of(landmarks, right=self.side == "right")
        return dict(zip(JOINT_NAMES, angles[MOVING].tolist(), strict=True))

    @cached_property
    def gesture(self) -> str:
        """One of `gestures.GESTURES`."""
        return steady_gesture(self.history or (Sample(0.0, self.joints, self.skeleton),))

    @property
    def ray(self) -> Ray | None:
        """From the index tip, along the finger, while the gesture is `pointing`."""
        if self.gesture != "pointing":
            return None
        knuckle, *_, tip = self.joints[list(self.skeleton.fingers[1])]
        return Ray(tip, unit(tip - knuckle))

    @classmethod
    def of(
        cls,
        id_: int,
        confidence: float,
        joints: np.ndarray,
        joint_confidence: np.ndarray,
        skeleton: Skeleton,
        *,
        right: bool,
    ) -> "Hand":
        """With all that follows from the joints."""
        position, orientation = anatomy.palm_pose(joints, skeleton, right=right)
        side = "right" if right else "left"
        return cls(
            id_,
            side,
            confidence,
            joints,
            joint_confidence,
            position,
            orientation,
            *anatomy.pinch_and_grab(joints, skeleton),
            skeleton,
        )
