"""What a hand's joints say about it as a whole."""

import math

import cv2
import numpy as np

from hand_pose_tracking.hands.cube import axes_towards
from hand_pose_tracking.skeleton import Skeleton


def heading(joints: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """The unit vector from the root towards the base of the middle finger."""
    direction = joints[..., skeleton.fingers[2][0], :] - joints[..., skeleton.root, :]
    return direction / (np.linalg.norm(direction, axis=-1, keepdims=True) + 1e-9)


def palm_pose(
    joints: np.ndarray, skeleton: Skeleton, *, right: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Position and quaternion (x, y, z, w): x to the fingers, z out of the back of the hand."""
    root, *bases = joints[[skeleton.root, *(finger[0] for finger in skeleton.fingers[1:])]]
    knuckles = (bases[0] + bases[1] + bases[2] + bases[3]) / 4
    leftwards = bases[0] - bases[3] if right else bases[3] - bases[0]
    axes = axes_towards(knuckles - root + 1e-9, leftwards)
    turn = cv2.Rodrigues(axes[:, (2, 1, 0)] * (1, -1, 1))[0][:, 0]
    angle = math.hypot(*turn)
    scale = math.sin(angle / 2) / angle if angle else 0.5
    return (root + knuckles) / 2, np.array([*turn * scale, math.cos(angle / 2)])


def pinch(joints: np.ndarray, skeleton: Skeleton) -> float:
    """1 with the tips of thumb and index finger together, 0 from 8 cm apart."""
    gap = math.dist(joints[skeleton.fingers[0][-1]], joints[skeleton.fingers[1][-1]])
    return _ramp(gap, zero=0.08, one=0.02)


def grab(joints: np.ndarray, skeleton: Skeleton) -> float:
    """1 for a fist, 0 for four straight fingers."""
    points, reach = joints.tolist(), 0.0
    for finger in skeleton.fingers[1:]:
        chain = [points[joint] for joint in (skeleton.root, *finger)]
        reach += math.dist(chain[0], chain[-1]) / (sum(map(math.dist, chain, chain[1:])) + 1e-9)
    return _ramp(reach / 4, zero=0.95, one=0.5)


def _ramp(value: float, *, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def is_right(joints: np.ndarray, skeleton: Skeleton) -> bool:
    """Whether many poses (N, J, 3) of one hand show a right one: fingers curl to the palm."""
    bases, tips = (joints[:, [finger[end] for finger in skeleton.fingers]] for end in (0, -1))
    back = np.cross(bases[:, 4] - bases[:, 1], heading(joints, skeleton))
    return bool(np.sum((tips - bases) * back[:, None]) < 0)
