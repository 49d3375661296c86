"""Keypoints with a colour network's mistakes, so that the pose network trains on depth alone."""

import numpy as np

from hand_pose_tracking.core.geometry import turn

ALONG_FINGER = np.r_[0.9, np.tile([0.8, 0.85, 1.05, 1.35], 5)]
"""Errors grow towards the fingertips."""
LATE, MISTAKEN = 0.1, 0.04


def simulated_keypoints(rng: np.random.Generator, poses: np.ndarray) -> np.ndarray:
    """(T, 21, 4) for a clip's poses (T, 21, 3) in cube coordinates. Most errors last through it."""
    frames, middle = len(poses), poses.mean(1, keepdims=True)
    # Fingers that lie behind the others are guessed.
    behind = (poses[0, :, 2] - middle[0, :, 2]).clip(0, 0.4)
    usual = rng.lognormal(np.log(0.034), 0.45) * ALONG_FINGER * (1 + 2 * behind)
    usual[1:] *= rng.lognormal(0, 0.3, 5).repeat(4)

    def errors(count: int) -> np.ndarray:
        chained = np.cumsum(rng.normal(0, 0.45, (count, 5, 4, 3)), 2).reshape(count, 20, 3)
        own = rng.normal(0, 0.55, (count, 21, 3)) + np.pad(chained, ((0, 0), (1, 0), (0, 0)))
        return (own + rng.normal(0, 0.4, (count, 1, 3))) * usual[:, None] * (1, 1, 1.7)

    points = (poses - middle) @ turn(2, rng.normal(0, 0.025)) * rng.normal(1, (0.03, 0.035, 0.2))
    points += errors(1) + rng.uniform(0.2, 0.6) * errors(frames)
    points[..., 2] += points[..., :2] @ rng.normal(0, 0.18, 2)
    chance = rng.random()
    if chance < LATE:
        points = points @ turn(2, rng.normal(0, 0.1)) + errors(1)
        points += rng.normal(size=3) * rng.uniform(0.05, 0.35)
    elif chance < LATE + MISTAKEN:
        points = points * rng.choice([-1, 1], 3) @ turn(2, rng.normal(0, 0.7)) + 2 * errors(1)
    points += middle
    points[..., 2] -= points[..., 2].mean(1, keepdims=True)
    told = 1.2 * usual * rng.lognormal(0, 0.35) * rng.lognormal(0, 0.2, (frames, 21))
    return np.concatenate([points, told[..., None]], 2)
