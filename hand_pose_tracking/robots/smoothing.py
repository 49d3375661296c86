"""The operator's hand, as the retargeter sees it: in its own palm's frame, and smoothed."""

import numpy as np
from numba import njit

STILL_SECONDS = 2.0
"""The time over which a still finger is averaged."""
TREMOR = 0.002
"""Metres. The further a finger strays beyond this from its average, the sooner that follows."""
SIDE_SECONDS = 0.3
EVIDENCE, AGE = range(2)
"""What is remembered beside the fingers: the sign of a right hand, and the seconds so far."""


@njit(cache=True, fastmath=True, error_model="numpy")
def _palm_axes(joints: np.ndarray) -> np.ndarray:
    """Rows: to the knuckles, to the thumb's side, and out of the back of a right hand."""
    axes = np.zeros((3, 3))
    for k in range(3):
        axes[0, k] = (joints[5, k] + joints[9, k] + joints[13, k] + joints[17, k]) / 4 - joints[
            0, k
        ]
        axes[1, k] = joints[5, k] - joints[17, k]
    for row, a, b in ((2, 0, 1), (1, 2, 0)):
        for k in range(3):
            axes[row, k] = axes[a, k - 2] * axes[b, k - 1] - axes[a, k - 1] * axes[b, k - 2]
    for row in range(3):
        length = np.sqrt(axes[row, 0] ** 2 + axes[row, 1] ** 2 + axes[row, 2] ** 2) + 1e-12
        for k in range(3):
            axes[row, k] /= length
    return axes


@njit(cache=True, fastmath=True, error_model="numpy")
def _rightness(digits: np.ndarray) -> float:
    """Positive where the fingers bend, and the thumb lies, on the side of a right hand's palm."""
    evidence = -20 * (digits[0, 1, 2] + digits[0, 3, 2])
    for finger in range(1, 5):
        last_x, last_z = 0.01, 0.0  # Knuckles also bend backwards, so they count for less.
        for bone in range(3):
            x = digits[finger, bone + 1, 0] - digits[finger, bone, 0]
            z = digits[finger, bone + 1, 2] - digits[finger, bone, 2]
            evidence += 1000 * (last_z * x - last_x * z)
            last_x, last_z = x, z
    return evidence


@njit(cache=True, fastmath=True, error_model="numpy")
def observe(
    joints: np.ndarray, sign: float, interval: float, memory: np.ndarray, smooth: np.ndarray
) -> None:
    """Moves `smooth` (5, 4, 3), a right hand's digits, towards those of `joints`.

    `sign` is 1 for a right hand, -1 for a left one and 0 if unknown.
    """
    axes, digits = _palm_axes(joints), np.zeros((5, 4, 3))
    for joint in range(20):
        for row in range(3):
            for k in range(3):
                digits[joint // 4, joint % 4, row] += axes[row, k] * (
                    joints[joint + 1, k] - joints[0, k]
                )
    memory[AGE] += interval
    memory[EVIDENCE] *= np.exp(-interval / SIDE_SECONDS)
    memory[EVIDENCE] = sign if sign else memory[EVIDENCE] + _rightness(digits)
    for finger in range(5):
        strayed = 0.0
        for joint in range(4):
            digits[finger, joint, 2] *= 1 if memory[EVIDENCE] >= 0 else -1
            for k in range(3):
                strayed += (digits[finger, joint, k] - smooth[finger, joint, k]) ** 2 / 4
        # A low-pass filter whose cut-off rises with its own error. Speed, which the one-euro
        # filter goes by, is mostly noise in a still hand.
        rate = (1 + (strayed / TREMOR**2) ** 3) / STILL_SECONDS
        share = max(1 - np.exp(-rate * interval), interval / memory[AGE])
        for joint in range(4):
            for k in range(3):
                smooth[finger, joint, k] += share * (
                    digits[finger, joint, k] - smooth[finger, joint, k]
                )
