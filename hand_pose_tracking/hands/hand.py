"""A tracked hand."""

from dataclasses import dataclass

import numpy as np

from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.hands import anatomy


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
        gestures = anatomy.pinch(joints, skeleton), anatomy.grab(joints, skeleton)
        side = "right" if right else "left"
        return cls(
            id_,
            side,
            confidence,
            joints,
            joint_confidence,
            position,
            orientation,
            *gestures,
            skeleton,
        )
