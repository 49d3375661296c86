"""Furniture and clutter."""

import numpy as np
from numpy.typing import ArrayLike

from hand_pose_tracking.core.geometry import affine, axes_along, turn
from hand_pose_tracking.synthetic.person import Solid
from hand_pose_tracking.synthetic.raster import BOX, CYLINDER, ELLIPSOID


def shell(rng: np.random.Generator, *, seated: bool) -> list[Solid]:
    """The floor, a wall behind the person, and what they sit on."""
    floor, wall = (1.0 if seated else 1.42), rng.choice([0.2, 0.6, 1.5, 2.5]) + rng.uniform(0, 0.4)
    solids = [
        (BOX, affine(np.diag([6, 0.05, 6]), np.array([0, floor + 0.05, 0]))),
        (BOX, affine(turn(1, rng.normal(0, 0.3)) * (6, 4, 0.05), np.array([0, 0, wall]))),
    ]
    if seated:
        back = rng.uniform((0.18, 0.2, 0.03), (0.3, 0.5, 0.08))
        solids.append((int(rng.integers(3)), affine(np.diag(back), np.array([0, 0.2, 0.2]))))
    return solids


def desk(rng: np.random.Generator, top: np.ndarray) -> list[Solid]:
    """A desk in front of the person with things on it. `top` is its height in each frame."""
    size = np.array([rng.uniform(0.4, 1), rng.uniform(0.01, 0.04), rng.uniform(0.25, 0.6)])
    place = affine(turn(1, rng.normal(0, 0.15)), top[:, None] * (0, 1, 0) + (0, 0, -0.2 - size[2]))
    solids = [(BOX, place @ affine(np.diag(size), size * (0, 1, 0)))]
    for _ in range(rng.integers(8)):
        thing = np.exp(rng.uniform(np.log((0.015, 0.005, 0.015)), np.log((0.18, 0.12, 0.09))))
        spot = size * rng.uniform(-1, 1, 3) * (1, 0, 1) - thing * (0, 1, 0)
        solids.append(
            (int(rng.integers(3)), place @ affine(turn(1, rng.random() * 6) * thing, spot))
        )
    return solids


def clutter(rng: np.random.Generator, around: np.ndarray, spread: float, heaps: int) -> list[Solid]:
    """Heaps of solids near a point. Many are as large and as spiky as a hand."""
    if not heaps:
        return []
    heap = np.repeat(np.arange(heaps), rng.integers(1, 7, heaps))
    count = len(heap)
    scale = np.exp(rng.uniform(np.log(0.03), np.log(0.3), (heaps, 1)))[heap]
    sizes = scale * rng.uniform(0.15, 1, (count, 3))
    rods = rng.random(count) < 0.3
    sizes[rods] *= (0.2, 1.8, 0.2)
    kinds = np.where(rods, CYLINDER, rng.integers(3, size=count))
    tilt = rng.normal(size=(3, count)) * rng.choice([0, 0.15, 2], heaps)[heap]
    axes = turn(1, tilt[0] + rng.uniform(0, 6, heaps)[heap]) @ turn(0, tilt[1]) @ turn(2, tilt[2])
    places = rng.normal(around, spread, (heaps, 3))[heap] + rng.normal(0, 0.6, (count, 3)) * scale
    return list(zip(kinds.tolist(), affine(axes * sizes[:, None], places), strict=True))


def robot_arm(rng: np.random.Generator, tool: np.ndarray) -> list[Solid]:
    """A chain of links that ends at `tool`, in a gripper or in a stack of flanges."""
    axes = axes_along(rng.normal((0, 0.5, 0), 1), rng.normal(size=3))
    end, radius, solids = affine(axes, tool), rng.uniform(0.028, 0.055), []

    def part(kind: int, size: ArrayLike, offset: ArrayLike, tilt: float = 0) -> None:
        solids.append((kind, end @ affine(turn(2, tilt) * np.asarray(size), np.asarray(offset))))

    if rng.random() < 0.6:
        opening, finger = rng.uniform(0.008, 0.05), rng.uniform(0.005, 0.013)
        part(BOX, rng.uniform((0.03, 0.02, 0.015), (0.1, 0.045, 0.04)), (0, -0.05, 0))
        for side in (-1, 1):
            part(BOX, (finger, 0.03, 0.011), (side * opening, 0.03, 0))
            part(BOX, (finger, 0.03, 0.014), (side * (opening + 0.02) / 2, -0.01, 0), -side * 0.4)
    else:
        for height in np.cumsum(rng.uniform(0.01, 0.035, rng.integers(1, 5))) - 0.07:
            part(CYLINDER, radius * rng.uniform(0.55, 1.15) * np.array([1, 0.3, 1]), (0, height, 0))
            part(BOX, rng.uniform(0.004, 0.02, 3), rng.normal((0, height, 0), 0.5 * radius))
    for link in range(5):
        half = rng.uniform(0.04, 0.07 + 0.04 * link)
        part(
            int(rng.choice([CYLINDER, ELLIPSOID, BOX], p=[0.7, 0.15, 0.15])),
            (radius, half * 1.1, radius),
            (0, -0.06 - half, 0),
        )
        end = end @ affine(turn(1, rng.uniform(0, 6)), np.array([0, -0.06 - 2 * half, 0]))
        housing = radius * rng.uniform(1, (1.3, 1.8, 1.3))
        part(
            int(rng.choice([CYLINDER, ELLIPSOID])), housing, (rng.normal(0, 0.015), 0, 0), np.pi / 2
        )
        end = end @ affine(turn(0, rng.normal(0, 0.8)), np.zeros(3))
        end = end @ affine(np.eye(3), np.array([0, 0.06, 0]))
        radius *= rng.uniform(1, 1.22)
    return solids
