"""The moving joints below a palm, as arrays, and their forward kinematics."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hand_pose_tracking.core.geometry import apply
from hand_pose_tracking.robots.urdf import Joint, Robot

Point = tuple[str, np.ndarray]
"""A link, and a place in its frame."""


class Chain(NamedTuple):
    """Parents come before their children. The palm is joint -1."""

    parents: np.ndarray
    origins: np.ndarray
    axes: np.ndarray
    sliding: np.ndarray
    drivers: np.ndarray
    """Each joint is `multiplier * positions[driver] + offset`."""
    multipliers: np.ndarray
    offsets: np.ndarray
    lower: np.ndarray
    """Of the positions."""
    upper: np.ndarray
    carriers: np.ndarray
    """The joint that carries each point."""
    points: np.ndarray


def moving_between(robot: Robot, palm: str, link: str) -> list[Joint]:
    return [joint for joint in robot.paths[link][len(robot.paths[palm]) :] if joint.moves]


def drivers_of(robot: Robot, palm: str, links: Sequence[str]) -> list[str]:
    """The joints whose positions move these links, in the file's order."""
    names = {joint.driver for link in links for joint in moving_between(robot, palm, link)}
    return [name for name in robot.joints if name in names]


def mounting(robot: Robot, palm: str, link: str) -> tuple[Joint | None, np.ndarray]:
    """The last moving joint above a link, and the link's pose in that joint's frame."""
    carrier, pose = None, np.eye(4)
    for joint in robot.paths[link][len(robot.paths[palm]) :]:
        carrier, pose = (joint, np.eye(4)) if joint.moves else (carrier, pose @ joint.origin)
    return carrier, pose


def chain_of(robot: Robot, palm: str, points: Sequence[Point]) -> Chain:
    links = [link for link, _ in points]
    joints = list(dict.fromkeys(j for link in links for j in moving_between(robot, palm, link)))
    drivers, rows = (
        drivers_of(robot, palm, links),
        {j: row for row, j in enumerate([None, *joints], -1)},
    )
    mounts = [mounting(robot, palm, joint.parent) for joint in joints]
    carriers = [mounting(robot, palm, link) for link in links]
    lower, upper = np.array([_limits(robot, name) for name in drivers]).T.copy()
    return Chain(
        np.array([rows[carrier] for carrier, _ in mounts]),
        np.array([pose @ joint.origin for (_, pose), joint in zip(mounts, joints, strict=True)]),
        np.array([joint.axis for joint in joints]),
        np.array([joint.kind == "prismatic" for joint in joints]),
        np.array([drivers.index(joint.driver) for joint in joints]),
        np.array([joint.multiplier for joint in joints], float),
        np.array([joint.offset for joint in joints], float),
        lower,
        upper,
        np.array([rows[carrier] for carrier, _ in carriers]),
        np.vstack([apply(c[1], p[1][None]) for c, p in zip(carriers, points, strict=True)]),
    )


def _limits(robot: Robot, driver: str) -> tuple[float, float]:
    """A joint's own, narrowed to those of the joints that mimic it."""
    lower, upper = float(robot.joints[driver].lower), float(robot.joints[driver].upper)
    for joint in robot.joints.values():
        if joint.driver == driver and joint.multiplier and joint.kind != "continuous":
            ends = [(end - joint.offset) / joint.multiplier for end in (joint.lower, joint.upper)]
            low, high = max(lower, min(ends)), min(upper, max(ends))
            # Some files give a mimic joint limits of the wrong sign, which would lock the hand.
            if high - low > 0.05 * (upper - lower):
                lower, upper = low, high
    return lower, upper


@njit(cache=True, fastmath=True, error_model="numpy")
def place(chain: Chain, positions: np.ndarray, frames: np.ndarray, points: np.ndarray) -> None:
    """Fills `frames` (J + 1, 3, 4), of which the last is the palm's, and `points` (P, 3)."""
    for row in range(3):
        for column in range(4):
            frames[-1, row, column] = row == column
    for joint in range(len(chain.parents)):
        value = chain.multipliers[joint] * positions[chain.drivers[joint]] + chain.offsets[joint]
        slide, angle = (value, 0.0) if chain.sliding[joint] else (0.0, value)
        sine, cosine, parent = np.sin(angle), np.cos(angle), chain.parents[joint]
        x, y, z = chain.axes[joint, 0], chain.axes[joint, 1], chain.axes[joint, 2]
        for row in range(3):
            a = b = c = shift = 0.0
            for k in range(4):
                a += frames[parent, row, k] * chain.origins[joint, k, 0]
                b += frames[parent, row, k] * chain.origins[joint, k, 1]
                c += frames[parent, row, k] * chain.origins[joint, k, 2]
                shift += frames[parent, row, k] * chain.origins[joint, k, 3]
            # Rodrigues' formula, on a row.
            along = a * x + b * y + c * z
            frames[joint, row, 0] = cosine * a + sine * (b * z - c * y) + (1 - cosine) * along * x
            frames[joint, row, 1] = cosine * b + sine * (c * x - a * z) + (1 - cosine) * along * y
            frames[joint, row, 2] = cosine * c + sine * (a * y - b * x) + (1 - cosine) * along * z
            frames[joint, row, 3] = shift + slide * along
    for point in range(len(points)):
        for row in range(3):
            points[point, row] = frames[chain.carriers[point], row, 3]
            for k in range(3):
                points[point, row] += frames[chain.carriers[point], row, k] * chain.points[point, k]


def points_at(chain: Chain, positions: np.ndarray) -> np.ndarray:
    """(P, 3) in the palm's frame."""
    points = np.empty_like(chain.points)
    place(chain, positions, np.empty((len(chain.parents) + 1, 3, 4)), points)
    return points


def link_positions(
    robot: Robot, links: Sequence[str], poses: Sequence[Mapping[str, float]]
) -> np.ndarray:
    """(N, links, 3) in the root link's frame. A joint that a pose does not name is at zero."""
    root = next(iter(robot.paths))
    chain = chain_of(robot, root, [(link, np.zeros(3)) for link in links])
    names = drivers_of(robot, root, links)
    return np.array(
        [points_at(chain, np.array([p.get(n, 0.0) for n in names], float)) for p in poses]
    )
