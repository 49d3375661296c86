"""Inverse kinematics: the angles, within their limits, that lay a hand along given joints."""

import numpy as np

from hand_pose_tracking.core.geometry import affine, unit
from hand_pose_tracking.kinematics.hand import (
    AVERAGE_PALM,
    DIGITS,
    END,
    FLEX,
    LEAST,
    MIDDLE,
    MOST,
    MOVING,
    PALM,
    ROLL,
    SPREAD,
    USUAL,
    forward,
    lengths_of,
    palm_frame,
)

NUDGE, DAMPING, LONGEST_STEP = 1e-4, 2e-4, 0.6
_NUDGES = NUDGE * np.eye(7, 6, -1)[:, None]


def refine(
    angles: np.ndarray, bases: np.ndarray, lengths: np.ndarray, target: np.ndarray, steps: int
) -> np.ndarray:
    """Damped Gauss-Newton on angles (..., 5, 6), towards the outer joints (..., 5, 3, 3)."""
    target = target.reshape(*target.shape[:-2], 9)
    for _ in range(steps):
        reached = forward(bases, lengths, angles[..., None, :, :] + _NUDGES)[0][..., 1:, :]
        reached = reached.reshape(*reached.shape[:-2], 9).swapaxes(-2, -3)
        slopes = (reached[..., 1:, :] - reached[..., :1, :]) / NUDGE * MOVING[..., None]
        normal = slopes @ slopes.swapaxes(-1, -2) + DAMPING * np.eye(6)
        step = np.linalg.solve(normal, slopes @ (target - reached[..., 0, :])[..., None])[..., 0]
        angles = np.clip(angles + step.clip(-LONGEST_STEP, LONGEST_STEP), LEAST, MOST)
    return angles


def angles_of(joints: np.ndarray, *, right: bool) -> np.ndarray:
    """Angles (5, 6) of a hand's joints (21, 3) in any frame, for its own bone lengths."""
    digits = (joints[DIGITS] - joints[0]) * (1.0 if right else -1.0)
    digits = digits @ (palm_frame(digits[1:, 0]) @ AVERAGE_PALM.T)
    bones = unit(np.diff(digits, axis=1))
    x, y, z = bones[:, 0].T
    # Each bone's own direction is near enough for a few steps to settle the rest.
    angles = USUAL.copy()
    angles[:, FLEX], angles[:, SPREAD] = np.arctan2(-z, y), -np.arcsin(x)
    angles[0, ROLL], angles[0, SPREAD] = np.arctan2(z[0], -x[0]), np.arccos(y[0])
    angles[:, [MIDDLE, END]] = np.arccos((bones[:, :-1] * bones[:, 1:]).sum(2))
    return refine(angles.clip(LEAST, MOST), digits[:, 0], lengths_of(digits), digits[:, 1:], 3)


def imitate(rest: np.ndarray, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The placements (N, 4, 4) and angles that lay one right hand's bones along another's.

    `rest` (21, 3) is in the hand's frame; `poses` (N, 21, 3) may have other proportions.
    """
    own, wanted = rest[PALM], poses[:, PALM]
    u, _, vt = np.linalg.svd(
        (wanted - wanted.mean(1, keepdims=True)).swapaxes(1, 2) @ (own - own.mean(0))
    )
    u[..., 2] *= np.linalg.det(u @ vt)[:, None]
    rotation = u @ vt
    bases, lengths = rest[DIGITS[:, 0]], lengths_of(rest[DIGITS])
    bones = unit(np.diff(poses[:, DIGITS], axis=2)) @ rotation[:, None] * lengths[..., None]
    target = bases[:, None] + np.cumsum(bones, axis=2)
    angles = refine(np.tile(USUAL, (len(poses), 1, 1)), bases, lengths, target, 10)
    return affine(rotation, wanted.mean(1) - rotation @ own.mean(0)), angles
