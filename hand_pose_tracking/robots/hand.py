"""A robot's hand in a human's terms: which finger is which, where they point, and its side."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.geometry import axes_along, unit
from hand_pose_tracking.core.skeleton import FINGERS
from hand_pose_tracking.robots.chain import (
    Chain,
    Point,
    chain_of,
    drivers_of,
    points_at,
)
from hand_pose_tracking.robots.tips import (
    SHORTEST_BONE,
    centre_line,
    only_hand,
    palm_of,
    same_finger,
)
from hand_pose_tracking.robots.urdf import Robot

OFF_CENTRE = 0.15
"""Finger lengths to the side from which a thumb makes a hand left or right."""


@dataclass(frozen=True)
class Finger:
    tip: str
    points: list[int]
    """Of the chain: its joints, and last its tip."""
    drivers: list[int]


@dataclass(frozen=True)
class RobotHand:
    palm: str
    chain: Chain
    drivers: list[str]
    fingers: dict[str, Finger]
    """By the name of the human's finger, in their order."""
    opened: np.ndarray
    """The positions of the open hand."""
    closed: np.ndarray | None
    """Those of a closed gripper. None for a hand, whose fingers move one by one."""
    axes: np.ndarray
    """Rows: along the fingers, to the thumb's side, out of the back of the hand."""
    side: str | None


def find_hand(robot: Robot, tips: Mapping[str, str]) -> RobotHand:
    """`tips` with the thumb and another finger is the whole hand; fewer amend what is found."""
    for name, link in tips.items():
        if name not in FINGERS:
            raise unknown("finger", name, FINGERS)
        if link not in robot.paths:
            raise unknown(f"link of '{robot.name}'", link, robot.paths)
    if len(set(tips.values())) < len(tips):
        raise InputError(f"Two fingers have the same tip link in {dict(tips)}.")
    links = list(tips.values())
    if "thumb" not in tips or len(tips) < 2:
        found = only_hand(robot, links)
        links += [t for t in found if not any(same_finger(robot, link, t, found) for link in links)]
    palm = palm_of(robot, links)
    if not (drivers := drivers_of(robot, palm, links)):
        raise InputError(f"No joint moves between the tips {', '.join(links)}.")
    points: list[Point] = []
    fingers = []
    for link in links:
        line = centre_line(robot, palm, link)
        rows = list(range(len(points), len(points) + len(line)))
        points += line
        fingers.append(
            Finger(link, rows, [drivers.index(d) for d in drivers_of(robot, palm, [link])])
        )
    chain = chain_of(robot, palm, points)
    named = dict(zip(tips, fingers, strict=False))
    simple = all(len(finger.drivers) < 2 for finger in fingers)
    if len(drivers) == 1 or (simple and (len(fingers) == 2 or chain.sliding.all())):
        estimated = any(points[finger.points[-1]][1].any() for finger in fingers)
        opened, closed, axes = _gripper(chain, fingers, estimated=estimated)
        return RobotHand(palm, chain, drivers, _named(named, fingers), opened, closed, axes, None)
    opened = _straightened(chain, fingers)
    ordered, axes, side = _layout(chain, fingers, opened, named.get("thumb"))
    return RobotHand(palm, chain, drivers, _named(named, ordered), opened, None, axes, side)


def _named(given: dict[str, Finger], ordered: list[Finger]) -> dict[str, Finger]:
    names = [name for name in FINGERS if name not in given]
    fingers = given | dict(
        zip(names, (f for f in ordered if f not in given.values()), strict=False)
    )
    return {name: fingers[name] for name in FINGERS if name in fingers}


def _gripper(
    chain: Chain, fingers: list[Finger], *, estimated: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its open and closed positions, and its axes."""
    jaws = [finger.points[-1] for finger in fingers]

    def gap(positions: np.ndarray) -> float:
        return float(points_at(chain, positions)[jaws].var(0).sum())

    opened = max(map(np.array, product(*zip(chain.lower, chain.upper, strict=True))), key=gap)
    stroke = np.linspace(opened, chain.lower + chain.upper - opened, 201).clip(
        chain.lower, chain.upper
    )
    # Tips that the file does not give may seem to meet before the real ones do.
    closed = stroke[-1] if estimated else min(stroke, key=gap)
    first, second = points_at(chain, opened)[jaws[:2]]
    return opened, closed, axes_along(first - second, first + second + (1e-6, 2e-6, 3e-6)).T


def _straightened(chain: Chain, fingers: list[Finger]) -> np.ndarray:
    """The zero pose, in which most hands lie open; a finger that is bent there is stretched."""
    positions = np.zeros_like(chain.lower).clip(chain.lower, chain.upper)

    def reach(trial: np.ndarray, finger: Finger) -> float:
        points = points_at(chain, trial)[finger.points]
        return float(np.linalg.norm(points[-1] - points[0]))

    for finger in fingers * 2:
        for driver in finger.drivers[::-1]:
            trials = np.tile(positions, (25, 1))
            trials[:, driver] = np.linspace(chain.lower[driver], chain.upper[driver], 25)
            best = max(trials, key=lambda trial: reach(trial, finger))
            if reach(best, finger) > 1.1 * reach(positions, finger):
                positions = best
    return positions


def _layout(
    chain: Chain, fingers: list[Finger], opened: np.ndarray, thumb: Finger | None
) -> tuple[list[Finger], np.ndarray, str | None]:
    """The fingers from the thumb on, the hand's axes, and its side."""
    points = points_at(chain, opened)
    # Limits allow a finger to bend much further inwards than backwards. Where they are even, it
    # bends towards the others, or else as its angles grow.
    bias = (chain.lower + chain.upper) / 2 - opened
    bias *= np.abs(bias) > 0.05 * (chain.upper - chain.lower)
    nudged = points_at(chain, opened + 0.1 * bias + 2e-4)
    ends = [finger.points[-1] for finger in fingers]
    bases, tips = points[[finger.points[0] for finger in fingers]], points[ends]
    length = max(np.linalg.norm(tips - bases, axis=1).mean(), SHORTEST_BONE)
    along = unit(tips - bases)
    inwards = unit(nudged[ends] - tips + 0.005 * (tips.mean(0) - tips))
    if thumb is None:
        traits = np.hstack([along, inwards, tips / length, bases / length])
        unlike = np.linalg.norm(traits[:, None] - traits, axis=2).sum(1)
        # Of two fingers, each is as unlike the other; the thumb stays nearer to the wrist.
        thumb = fingers[(unlike - 1e-3 * np.linalg.norm(tips, axis=1)).argmax()]
    own = fingers.index(thumb)
    others = np.arange(len(fingers)) != own
    back, forward, _ = axes_along(along[others].mean(0), -inwards[others].mean(0)).T
    if others.sum() > 2:
        # A row of fingertips gives the palm's plane more truly than their limits do.
        row = np.linalg.svd(np.cross(tips[others] - tips[others].mean(0), forward))[2][0]
        back = row * np.sign(row @ back)
    leftwards = np.cross(back, forward)
    offset = ((bases + tips)[own] - (bases + tips)[others].mean(0)) @ leftwards / 2 / length
    across = leftwards * (1 if offset > -OFF_CENTRE else -1)
    ordered = sorted(
        (f for f in fingers if f != thumb), key=lambda f: -points[f.points[-1]] @ across
    )
    side = None if abs(offset) < OFF_CENTRE else "right" if offset > 0 else "left"
    if side is None and "index" in ordered[-1].tip.lower():  # its shape allows either order
        ordered, across = ordered[::-1], -across
    return [thumb, *ordered], np.array([forward, across, back]), side
