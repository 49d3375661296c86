"""What a robot's fingers aim for: the operator's shapes at their own scale, pinches, and room."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from hand_pose_tracking.core.skeleton import FINGERS
from hand_pose_tracking.robots.chain import points_at
from hand_pose_tracking.robots.grip import TOUCHING
from hand_pose_tracking.robots.hand import Finger, RobotHand
from hand_pose_tracking.robots.solver import Problem, solve

# Weights, of errors in finger lengths.
TIP, JOINT, THUMB_JOINT, PINCH, CROSSING, REST = 1.0, 0.5, 0.3, 6.0, 10.0, 0.04
TWIST = 8.0
"""How much more a finger resists twisting."""
NEARING = (0.07, 0.045)
"""Metres from which the thumb makes for the index finger, and for another."""
CLEARANCE = 0.6
"""The share of their distance at rest that neighbours keep."""
THUMB_OPEN, THUMB_PINCHING = (0.62, 0.72, -0.2), (0.7, 0.1, -0.58)
"""A human thumb's tip from its base, in its own lengths and the palm's axes."""


class Mapping(NamedTuple):
    """The problem's first rows are three for each place, then three for each pinch."""

    digits: np.ndarray
    """The human's digit for each place."""
    fractions: np.ndarray
    """How far along it."""
    knuckles: np.ndarray
    scales: np.ndarray
    """(N, 3, 3): from the human's digit, in its own lengths, to the robot's."""
    weights: np.ndarray
    pinched: np.ndarray
    """The human's digit for each pinch."""
    length: float
    """Of the robot's average finger."""


def _bones(hand: RobotHand, name: str, points: np.ndarray) -> list[int]:
    """A finger's points from its knuckle on, without the joints in its palm."""
    rows = hand.fingers[name].points
    if name != "thumb":
        others = [finger.points for finger in list(hand.fingers.values())[1:]]
        front, reach = (max(points[f[end], 0] for f in others) for end in (0, -1))
        rows = [row for row in rows[:-2] if points[row, 0] > front - 0.35 * (reach - front)] + rows[
            -2:
        ]
    return rows


def plan(hand: RobotHand) -> tuple[Mapping, Problem]:
    points = points_at(hand.chain, hand.opened) @ hand.axes.T
    thumb, *others = hand.fingers.values()
    bones = {name: _bones(hand, name, points) for name in hand.fingers}
    runs = {
        name: np.cumsum([0, *np.linalg.norm(np.diff(points[rows], axis=0), axis=1)])
        for name, rows in bones.items()
    }
    length = max(float(np.mean([run[-1] for run in runs.values()])), 0.01)
    places = []
    for name, rows in bones.items():
        run, scale = runs[name], runs[name][-1] * np.eye(3)
        inner = THUMB_JOINT if name == "thumb" else JOINT
        if name == "thumb" and hand.side is None:
            scale, inner = _opposed(hand, thumb, others[0], length), 0.0
        for row, far, further in zip(rows, run, [*run[1:], np.inf], strict=True):
            if row == rows[-1] or (far > 0.2 * run[-1] and further - far > 0.05 * run[-1]):
                weight = (TIP if row == rows[-1] else inner) / length
                fraction = far / (run[-1] + 1e-12)
                places.append((row, FINGERS.index(name), fraction, points[rows[0]], scale, weight))
    carried, digits, fractions, knuckles, scales, weights = map(np.array, zip(*places, strict=True))
    pinched = np.array([FINGERS.index(name) for name in hand.fingers][1:])
    pairs = [(row, -1) for row in carried] + [(thumb.points[-1], f.points[-1]) for f in others]
    # Neighbours by where they are, whichever human fingers they were given to.
    row_of_fingers = sorted(others, key=lambda finger: -points[finger.points[-1], 1])
    apart = [
        (first, second)
        for near, far in pairwise(row_of_fingers)
        for first, second in zip(near.points[:-3:-1], far.points[:-3:-1], strict=False)
    ]
    room = [CLEARANCE * min(points[a, 1] - points[b, 1], 0.3 * length) for a, b in apart]
    problem = _problem(hand, pairs, apart)
    problem.goals[3 * len(pairs) :], problem.weights[3 * len(pairs) :] = room, CROSSING / length
    problem.stiffness[list(_twisting(hand, others))] *= TWIST**2
    return Mapping(digits, fractions, knuckles, scales, weights, pinched, length), problem


def _twisting(hand: RobotHand, fingers: list[Finger]) -> Iterator[int]:
    """Joints that turn a straight finger about itself. Left free, they swing from stop to stop."""
    points = points_at(hand.chain, hand.opened)
    for driver in {driver for finger in fingers for driver in finger.drivers}:
        nudged = points_at(hand.chain, hand.opened + 0.01 * (np.arange(len(hand.opened)) == driver))
        if np.linalg.norm(nudged - points, axis=1).max() < 0.01 * 0.008:
            yield driver


def _problem(
    hand: RobotHand, pairs: list[tuple[int, int]], apart: list[tuple[int, int]]
) -> Problem:
    """Three rows for each of `pairs`, and one across the hand for each of `apart`."""
    rows = 3 * len(pairs) + len(apart)
    span = hand.chain.upper - hand.chain.lower + 1e-9
    return Problem(
        np.array([pair for pair in pairs for _ in range(3)] + apart),
        hand.axes[[0, 1, 2] * len(pairs) + [1] * len(apart)],
        np.arange(rows) >= 3 * len(pairs),
        np.zeros(rows),
        np.zeros(rows),
        hand.opened,
        (REST / np.minimum(span, 1.5)) ** 2,
    )


def _opposed(hand: RobotHand, thumb: Finger, index: Finger, length: float) -> np.ndarray:
    """A thumb that faces the fingers opens and pinches when the human's does, in its own way."""
    problem = _problem(hand, [(thumb.points[-1], index.points[-1])], [])
    problem.weights[:], pinching = 1 / length, hand.opened.copy()
    solve(hand.chain, problem, pinching)
    tips = [points_at(hand.chain, pose)[thumb.points] for pose in (hand.opened, pinching)]
    robot = np.array([line[-1] - line[0] for line in tips]) @ hand.axes.T
    return robot.T @ np.linalg.pinv(np.array([THUMB_OPEN, THUMB_PINCHING]).T)


@njit(cache=True, fastmath=True, error_model="numpy")
def _distance(digits: np.ndarray, digit: int, joint: int, other: int, its_joint: int) -> float:
    squared = 0.0
    for k in range(3):
        squared += (digits[digit, joint, k] - digits[other, its_joint, k]) ** 2
    return np.sqrt(squared) + 1e-9


@njit(cache=True, fastmath=True, error_model="numpy")
def aim(mapping: Mapping, digits: np.ndarray, problem: Problem) -> None:
    """Sets the problem's goals and weights for a human's digits (5, 4, 3)."""
    bones, lengths = np.empty((5, 3)), np.zeros(5)
    for digit in range(5):
        for bone in range(3):
            bones[digit, bone] = _distance(digits, digit, bone, digit, bone + 1)
            lengths[digit] += bones[digit, bone]
    # A thumb pinches one finger at a time, and the index finger comes first.
    free = 1.0
    for pinch, digit in enumerate(mapping.pinched):
        nearing = NEARING[0] if pinch == 0 else NEARING[1]
        closure = (nearing - _distance(digits, 0, 3, digit, 3)) / (nearing - TOUCHING)
        closure = min(max(closure, 0.0), 1.0)
        for k in range(3):
            row, gap = 3 * (len(mapping.digits) + pinch) + k, digits[0, 3, k] - digits[digit, 3, k]
            problem.goals[row] = gap * (1 - closure**2) * mapping.length / lengths[1]
            problem.weights[row] = free * closure**2 * PINCH / mapping.length
        free *= 1 - closure**2
    for place, digit in enumerate(mapping.digits):
        for k in range(3):
            problem.goals[3 * place + k] = mapping.knuckles[place, k]
            # In a pinch the thumb gives way, and the finger keeps its shape.
            problem.weights[3 * place + k] = mapping.weights[place] * (
                1 if digit else 0.3 + 0.7 * free
            )
        left = mapping.fractions[place] * lengths[digit]
        for bone in range(3):
            share = min(max(left / bones[digit, bone], 0.0), 1.0) / lengths[digit]
            left -= bones[digit, bone]
            for j in range(3):
                step = share * (digits[digit, bone + 1, j] - digits[digit, bone, j])
                for k in range(3):
                    problem.goals[3 * place + k] += mapping.scales[place, k, j] * step
