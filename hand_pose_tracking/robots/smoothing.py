"""The operator's hand, as the retargeter sees it: in its own palm's frame, and smoothed."""

from typing import NamedTuple

import numpy as np
from numba import njit

TREMOR, MOST_NOISE = 0.0025, 0.008
"""Metres. A finger moves when it strays from its average by the tremor and twice its noise."""
NOISE_SECONDS, SIDE_SECONDS = 1.0, 0.3
AVERAGING_SECONDS = (0.1, 2.0)
"""As a finger comes to rest, and once it has long been still."""
SETTLING_SECONDS = 0.3
"""After so long at rest a finger is held, until it moves or its average drifts."""
CREEP, DRIFT = 0.0008, 0.008
"""Metres from where it came to rest that undo the settling, and the hold."""


class Operator(NamedTuple):
    """Digits are (5, 4, 3), of a right hand: a left one is mirrored."""

    digits: np.ndarray
    """What the robot follows."""
    average: np.ndarray
    anchor: np.ndarray
    """The average as it was when the digit last moved."""
    last: np.ndarray
    last_step: np.ndarray
    noise: np.ndarray
    """Each digit's variance."""
    rested: np.ndarray
    """Each digit's seconds at rest."""
    rightness: np.ndarray
    """One number, positive for a right hand."""
    age: np.ndarray
    """One number: the seconds so far."""


def unseen_operator() -> Operator:
    return Operator(*np.zeros((5, 5, 4, 3)), *np.zeros((2, 5)), *np.zeros((2, 1)))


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
def _smooth(operator: Operator, digit: int, seen: np.ndarray, interval: float) -> bool:
    """A low-pass filter whose cut-off rises with its own error. Returns whether the digit moved.

    Speed, by which the one-euro filter goes, is mostly noise in a still hand.
    """
    followed, average = operator.digits[digit].ravel(), operator.average[digit].ravel()
    last, last_step = operator.last[digit].ravel(), operator.last_step[digit].ravel()
    first, strayed, reversal = operator.age[0] == 0, 0.0, 0.0
    for k in range(12):
        step = 0.0 if first else seen[k] - last[k]
        # Noise undoes its last step, and movement continues it.
        reversal -= step * last_step[k] / 4
        last[k], last_step[k] = seen[k], step
        strayed += (seen[k] - average[k]) ** 2 / 4
    reversal = min(max(reversal, -(MOST_NOISE**2)), MOST_NOISE**2)
    share = min(interval / min(operator.age[0] + interval, NOISE_SECONDS), 1.0)
    operator.noise[digit] = max(
        operator.noise[digit] + share * (reversal - operator.noise[digit]), 0
    )
    usual = TREMOR**2 + 4 * operator.noise[digit]
    rate = 1 / min(AVERAGING_SECONDS[0] + operator.rested[digit], AVERAGING_SECONDS[1])
    share = 1.0 if first else 1 - np.exp(-rate * (1 + (strayed / usual) ** 3) * interval)
    drift, anchor = 0.0, operator.anchor[digit].ravel()
    for k in range(12):
        average[k] += share * (seen[k] - average[k])
        drift += (average[k] - anchor[k]) ** 2 / 4
    held = operator.rested[digit] > SETTLING_SECONDS
    if held:
        moved = strayed > 2 * usual or drift > DRIFT**2
    else:
        # What creeps in a track's first second is the tracker's estimate, not the finger.
        creeps = operator.age[0] > 1 and drift > CREEP**2 + 2 * operator.noise[digit]
        moved = strayed > usual or creeps
    operator.rested[digit] = 0.0 if moved else operator.rested[digit] + interval
    if held and not moved:
        return False
    for k in range(12):
        followed[k] = average[k]
        anchor[k] = average[k] if moved else anchor[k]
    return True


@njit(cache=True, fastmath=True, error_model="numpy")
def observe(operator: Operator, joints: np.ndarray, sign: float, interval: float) -> bool:
    """Returns whether a digit moved. `sign`: 1 for a right hand, -1 for a left, 0 if unknown."""
    axes, digits = _palm_axes(joints), np.zeros((5, 4, 3))
    for joint in range(20):
        for row in range(3):
            for k in range(3):
                digits[joint // 4, joint % 4, row] += axes[row, k] * (
                    joints[joint + 1, k] - joints[0, k]
                )
    remembered = operator.rightness[0] * np.exp(-interval / SIDE_SECONDS)
    operator.rightness[0] = sign if sign else remembered + _rightness(digits)
    moved = False
    for digit in range(5):
        for joint in range(4):
            digits[digit, joint, 2] *= 1 if operator.rightness[0] >= 0 else -1
        moved |= _smooth(operator, digit, digits[digit].ravel(), interval)
    operator.age[0] += interval
    return moved
