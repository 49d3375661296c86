"""The hand's joints, their limits, and its forward kinematics.

A right hand's frame has its origin at the wrist, y towards the fingers and z out of the back of the
hand, so the thumb lies at negative x. Every bone's frame is the same: y along it, bending to -z.
A left hand is its mirror image, with the same angles.
"""

import numpy as np

from hand_pose_tracking.core.geometry import axes_along, turn
from hand_pose_tracking.core.skeleton import FINGERS

DIGITS = np.arange(1, 21).reshape(5, 4)
"""The joints of each digit, thumb first."""
PALM = [0, 5, 9, 13, 17]
ROLL, FLEX, SPREAD, TWIST, MIDDLE, END = range(6)
"""A digit's angles: four at its base, applied in this order, then its two hinges."""
AXES = np.array([(0, 1, 0), (-1, 0, 0), (0, 0, 1), (0, 1, 0), (-1, 0, 0), (-1, 0, 0)])
"""What each of them turns about."""

# Degrees, in the order of a digit's angles: least, usual, most.
_THUMB = [(-120, 0, 5, -80, -20, -25), (-45, 0, 40, -45, 10, 10), (10, 0, 80, -10, 70, 90)]
_FINGER = [(0, -35, -35, 0, -10, -10), (0, 15, 0, 0, 15, 10), (0, 100, 35, 0, 115, 90)]
LEAST, USUAL, MOST = np.radians([_THUMB, *[_FINGER] * 4]).swapaxes(0, 1)
MOVING = MOST > LEAST
"""(5, 6): the angles that are joints. `angles[MOVING]` is in the order of `JOINT_NAMES`."""
JOINT_NAMES = (
    *(f"thumb_{joint}" for joint in ("cmc_roll", "cmc_spread", "cmc_twist", "mcp", "ip")),
    *(f"{f}_{joint}" for f in FINGERS[1:] for joint in ("mcp_flex", "mcp_spread", "pip", "dip")),
)

_SCALE = 1.05e-3  # Enlarged to an adult's hand, 192 mm long.
AVERAGE_BASES = _SCALE * np.array(
    [
        (-19.7, 21.2, -3.2),
        (-26.4, 86.2, -4.2),
        (0.0, 85.2, 0.0),
        (19.8, 79.2, 0.4),
        (38.4, 69.6, -4.2),
    ]
)
AVERAGE_LENGTHS = _SCALE * np.array(
    [
        (38.1, 39.1, 26.6),
        (37.8, 25.6, 23.9),
        (44.5, 29.9, 23.4),
        (40.9, 25.1, 24.2),
        (31.6, 16.8, 18.2),
    ]
)
"""The mean shape of the renderer's hands: where each digit starts, and its three bones."""


def palm_frame(knuckles: np.ndarray) -> np.ndarray:
    """Axes: y from the wrist to the knuckles (4, 3), and x from index to little finger."""
    return axes_along(knuckles.mean(0), knuckles[3] - knuckles[0])


AVERAGE_PALM = palm_frame(AVERAGE_BASES[1:])
"""In the hand's frame, from which it differs by a few degrees."""


def lengths_of(digits: np.ndarray) -> np.ndarray:
    """Of the bones between joints (..., 4, 3)."""
    return np.linalg.norm(np.diff(digits, axis=-2), axis=-1)


def forward(
    bases: np.ndarray, lengths: np.ndarray, angles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Joints (..., D, 4, 3) and bone axes (..., D, 3, 3, 3) for angles (..., D, 6)."""
    base = (
        turn(1, angles[..., ROLL])
        @ turn(0, -angles[..., FLEX])
        @ turn(2, angles[..., SPREAD])
        @ turn(1, angles[..., TWIST])
    )
    bends = np.cumsum(angles[..., TWIST:] * (0, 1, 1), axis=-1)
    axes = base[..., None, :, :] @ turn(0, -bends)
    steps = np.cumsum(axes[..., 1] * lengths[..., None], axis=-2)
    return bases[:, None] + np.concatenate([0 * steps[..., :1, :], steps], axis=-2), axes
