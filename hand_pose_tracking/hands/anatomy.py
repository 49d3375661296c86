"""What a hand's joints say about it as a whole."""

import math

import numpy as np

from hand_pose_tracking.core.geometry import axes_towards
from hand_pose_tracking.core.skeleton import Skeleton


def heading(joints: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """The unit vector from the root towards the base of the middle finger."""
    direction = joints[..., skeleton.fingers[2][0], :] - joints[..., skeleton.root, :]
    return direction / (np.linalg.norm(direction, axis=-1, keepdims=True) + 1e-9)


def palm_pose(
    joints: np.ndarray, skeleton: Skeleton, *, right: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Position and quaternion (x, y, z, w): x to the fingers, z out of the back of the hand."""
    # Scalar arithmetic, as in `axes_towards`.
    points = joints.tolist()
    root, bases = points[skeleton.root], [points[finger[0]] for finger in skeleton.fingers[1:]]
    knuckles = [sum(values) / 4 for values in zip(*bases, strict=True)]
    forward = [k - r + 1e-9 for k, r in zip(knuckles, root, strict=True)]
    leftwards = [i - j if right else j - i for i, j in zip(bases[0], bases[3], strict=True)]
    rotation = [(z, -y, x) for x, y, z in axes_towards(forward, leftwards)]
    middle = [(r + k) / 2 for r, k in zip(root, knuckles, strict=True)]
    return np.array(middle), np.array(_quaternion(rotation))


def _quaternion(rotation: list[tuple[float, float, float]]) -> list[float]:
    """Each row is the quaternion times one of its parts. The longest is the most exact."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation
    rows = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    length, row = max((math.hypot(*row), row) for row in rows)
    return [part / math.copysign(length, row[3]) for part in row]


def extensions(points: list[list[float]], skeleton: Skeleton) -> list[float]:
    """How far each of the four fingers reaches beyond its base: 1 straight, about 0 curled."""
    root, shares = points[skeleton.root], []
    for finger in skeleton.fingers[1:]:
        chain = [points[joint] for joint in finger]
        length = sum(map(math.dist, chain, chain[1:])) + 1e-9
        shares.append((math.dist(root, chain[-1]) - math.dist(root, chain[0])) / length)
    return shares


def pinch_and_grab(joints: np.ndarray, skeleton: Skeleton) -> tuple[float, float]:
    """From 0 to 1: thumb and index tip meet; all four fingers are closed. Never both."""
    points = joints.tolist()
    index, middle, ring, _ = shares = extensions(points, skeleton)
    gap = math.dist(points[skeleton.fingers[0][-1]], points[skeleton.fingers[1][-1]])
    # In a fist the tips are close too, but the index finger is tucked in with the others.
    fist = min(
        _ramp(max(index, middle, ring), zero=0.5, one=0.3),
        _ramp(index - (middle + ring) / 2, zero=0.35, one=0.2),
    )
    pinch = _ramp(gap, zero=0.08, one=0.02) * (1 - fist)
    return pinch, min(_ramp(max(shares), zero=0.85, one=0.25), 1 - pinch)


def _ramp(value: float, *, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


def is_right(joints: np.ndarray, skeleton: Skeleton) -> bool:
    """Whether many poses (N, J, 3) of one hand show a right one: fingers curl to the palm."""
    bases, tips = (joints[:, [finger[end] for finger in skeleton.fingers]] for end in (0, -1))
    back = np.cross(bases[:, 4] - bases[:, 1], heading(joints, skeleton))
    return bool(np.sum((tips - bases) * back[:, None]) < 0)
