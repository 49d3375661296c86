"""Levenberg-Marquardt within joint limits, on the points of a chain."""

from typing import NamedTuple

import numpy as np
from numba import njit

from hand_pose_tracking.robots.chain import Chain, place

MOST_STEPS, SETTLED = 40, 0.003
"""It stops once no joint moves by more than this share of its range, or the cost falls by less."""
LONGEST_STEP = 0.3
CURVATURE = 0.2
"""Damping that grows with the error, for the curvature that Gauss-Newton leaves out."""


class Problem(NamedTuple):
    """Least squares of rows `weight * (direction . (first point - second point) - goal)`."""

    pairs: np.ndarray
    """(R, 2). A second point of -1 is the palm's origin."""
    directions: np.ndarray
    at_least: np.ndarray
    """Rows that count only while they fall short of their goal."""
    weights: np.ndarray
    goals: np.ndarray
    rest: np.ndarray
    """The positions that joints return to where the rows leave them free."""
    stiffness: np.ndarray


@njit(cache=True, fastmath=True, error_model="numpy")
def _cost(problem: Problem, positions: np.ndarray, points: np.ndarray, errors: np.ndarray) -> float:
    cost = 0.0
    for row in range(len(errors)):
        first, second, error = problem.pairs[row, 0], problem.pairs[row, 1], -problem.goals[row]
        for k in range(3):
            error += problem.directions[row, k] * (points[first, k] - points[second, k])
        errors[row] = problem.weights[row] * (min(error, 0.0) if problem.at_least[row] else error)
        cost += errors[row] ** 2
    for i in range(len(positions)):
        cost += problem.stiffness[i] * (positions[i] - problem.rest[i]) ** 2
    return cost


@njit(cache=True, fastmath=True, error_model="numpy")
def _linearise(
    chain: Chain,
    problem: Problem,
    frames: np.ndarray,
    points: np.ndarray,
    errors: np.ndarray,
    system: np.ndarray,
) -> None:
    """Adds the normal matrix to `system`, and the gradient to its last row."""
    axes = np.zeros((len(chain.parents), 3))
    for joint in range(len(axes)):
        for row in range(3):
            for k in range(3):
                axes[joint, row] += frames[joint, row, k] * chain.axes[joint, k]
    # A row depends on the few joints above its two points.
    slopes, columns = np.empty(2 * len(axes)), np.empty(2 * len(axes), np.int64)
    for row in range(len(errors)):
        if problem.weights[row] == 0 or (problem.at_least[row] and errors[row] == 0):
            continue
        count = 0
        for end in range(2):
            point, weight = problem.pairs[row, end], problem.weights[row] * (1 - 2 * end)
            joint = chain.carriers[point] if point >= 0 else -1
            while joint >= 0:
                x, y, z = axes[joint, 0], axes[joint, 1], axes[joint, 2]
                if not chain.sliding[joint]:
                    u = points[point, 0] - frames[joint, 0, 3]
                    v = points[point, 1] - frames[joint, 1, 3]
                    w = points[point, 2] - frames[joint, 2, 3]
                    x, y, z = y * w - z * v, z * u - x * w, x * v - y * u
                along = x * problem.directions[row, 0] + y * problem.directions[row, 1]
                along += z * problem.directions[row, 2]
                slopes[count] = weight * chain.multipliers[joint] * along
                columns[count] = chain.drivers[joint]
                count, joint = count + 1, chain.parents[joint]
        for i in range(count):
            system[-1, columns[i]] += slopes[i] * errors[row]
            for j in range(count):
                system[columns[i], columns[j]] += slopes[i] * slopes[j]


@njit(cache=True, fastmath=True, error_model="numpy")
def _newton_step(system: np.ndarray, damping: np.ndarray, factor: np.ndarray) -> None:
    """By Cholesky, into the last row of `factor`. At this size LAPACK's call costs more."""
    size = len(damping)
    for i in range(size + 1):
        for j in range(min(i + 1, size)):
            value = system[i, j]
            for k in range(j):
                value -= factor[i, k] * factor[j, k]
            factor[i, j] = np.sqrt(value + damping[i]) if i == j else value / factor[j, j]
    for i in range(size - 1, -1, -1):
        factor[size, i] /= factor[i, i]
        for k in range(i):
            factor[size, k] -= factor[i, k] * factor[size, i]


@njit(cache=True, fastmath=True, error_model="numpy")
def solve(chain: Chain, problem: Problem, positions: np.ndarray) -> float:
    """Improves `positions` in place, and returns their cost."""
    size = len(positions)
    frames = np.empty((len(chain.parents) + 1, 3, 4))
    points, errors = np.zeros((len(chain.points) + 1, 3)), np.empty(len(problem.goals))
    system, factor = np.empty((size + 1, size)), np.empty((size + 1, size))
    damping, trial = np.empty(size), np.empty(size)
    place(chain, positions, frames, points[:-1])
    cost, caution, improved = _cost(problem, positions, points, errors), 0.01, True
    for _ in range(MOST_STEPS):
        if improved:
            system.fill(0.0)
            _linearise(chain, problem, frames, points, errors, system)
            for i in range(size):
                system[i, i] += problem.stiffness[i]
                system[-1, i] += problem.stiffness[i] * (positions[i] - problem.rest[i])
        for i in range(size):
            stop = chain.lower[i] if system[-1, i] > 0 else chain.upper[i]
            span = chain.upper[i] - chain.lower[i] + 1e-9
            # A joint that presses against its limit is held, so that the others make up for it.
            damping[i] = (
                1e12 if positions[i] == stop else (caution + CURVATURE * np.sqrt(cost)) / span**2
            )
        _newton_step(system, damping, factor)
        moved = promised = 0.0
        for i in range(size):
            span = chain.upper[i] - chain.lower[i] + 1e-9
            step = min(max(factor[-1, i], -LONGEST_STEP * span), LONGEST_STEP * span)
            trial[i] = min(max(positions[i] - step, chain.lower[i]), chain.upper[i])
            moved = max(moved, abs(trial[i] - positions[i]) / span)
            promised += system[-1, i] * (positions[i] - trial[i])
        place(chain, trial, frames, points[:-1])
        new = _cost(problem, trial, points, errors)
        # A goal out of reach makes steps overshoot, and a joint would swing from frame to frame.
        improved, trusted = new < cost, cost - new > 0.25 * abs(promised)
        caution = caution / 3 if trusted else max(4 * caution, 0.2)
        if improved:
            cost = new
            for i in range(size):
                positions[i] = trial[i]
        if moved < SETTLED or (trusted and promised < SETTLED * cost):
            break
    return cost
