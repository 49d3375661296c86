"""Natural finger poses, as the angles that `HandRig.digits` takes."""

import numpy as np

from hand_pose_tracking.kinematics.hand import END, FLEX, MIDDLE, ROLL, SPREAD, TWIST
from hand_pose_tracking.synthetic.rig import HandRig

# Degrees at the knuckle and at the middle joint: least, most.
STRAIGHT, RELAXED, CURLED, FOLDED, HOOKED, ARCHED, FLAT_CURL = range(7)
STATES = np.radians(
    [
        [(-14, -5), (18, 14)],
        [(0, 10), (35, 45)],
        [(55, 80), (92, 110)],
        [(40, 0), (85, 35)],
        [(-15, 60), (30, 105)],
        [(25, 35), (62, 80)],
        [(30, 80), (65, 112)],
    ]
)
RAISED = np.array([[bool(bits >> finger & 1) for finger in range(4)] for bits in range(16)])
# Tendons tie neighbours together, so a ring finger is seldom raised alone.
RAISED_ODDS = np.array([12, 9, 1.5, 9, 0.6, 0.6, 1, 4, 4, 3, 0.5, 2, 2.5, 2, 4, 14])
THUMB_CANDIDATES = 40
LOOSE_SHARE = 0.18
"""Of hands that make no sign: each finger is somewhere between overstretched and clawed."""


def random_fingers(rng: np.random.Generator, rig: HandRig, count: int) -> np.ndarray:
    """(count, 5, 6) angles."""
    angles = np.zeros((count, 5, 6))
    angles[:, 1:] = _four_fingers(rng, count)
    angles[:, 0] = _thumb(rng, rig, rig.digits(angles[:, 1:], np.s_[1:])[0])
    return angles


def leaning_fingers(rng: np.random.Generator, rig: HandRig, count: int) -> np.ndarray:
    """The same, but some straight fingers lean forward from the knuckle, each on its own."""
    angles = random_fingers(rng, rig, count)
    leans = (angles[:, 1:, MIDDLE] < 0.4) & (rng.random((count, 4)) < 0.15)
    angles[:, 1:, FLEX] += leans * rng.uniform(0.2, 0.9, leans.shape) * (angles[:, 1:, FLEX] < 0.4)
    return angles


def _four_fingers(rng: np.random.Generator, count: int) -> np.ndarray:
    raised = RAISED[rng.choice(16, count, p=RAISED_ODDS / RAISED_ODDS.sum())]
    up = rng.choice([STRAIGHT, RELAXED, FOLDED, HOOKED], (count, 1), p=[0.7, 0.14, 0.11, 0.05])
    down = rng.choice(
        [CURLED, FLAT_CURL, ARCHED, FOLDED, HOOKED], (count, 1), p=[0.44, 0.2, 0.2, 0.1, 0.06]
    )
    state = np.where(raised, up, down)
    state = np.where(rng.random((count, 4)) < 0.08, rng.integers(7, size=(count, 4)), state)
    state = np.where(rng.random((count, 1)) < 0.18, rng.integers(7, size=(count, 1)), state)
    amount = 0.65 * rng.random((count, 1, 2)) + 0.35 * rng.random((count, 4, 2))
    bends = STATES[state, 0] + (amount * 1.3 - 0.15) * (STATES[state, 1] - STATES[state, 0])
    loose = rng.random(count) < LOOSE_SHARE
    wandering = rng.normal((0.25, 0.3), 0.3, (count, 1, 2)) + rng.normal(0, 0.33, (count, 4, 2))
    bends[loose] = wandering[loose].clip((-0.5, -0.15), (1.5, 1.8))
    neighbours = (bends[:, [1, 0, 1, 2], 0] + bends[:, [1, 2, 3, 2], 0]) / 2
    bends[..., 0] += rng.uniform(0, 0.25, (count, 1)) * (neighbours - bends[..., 0])

    angles = np.zeros((count, 4, 6))
    angles[..., FLEX], angles[..., MIDDLE] = bends[..., 0], bends[..., 1]
    angles[..., END] = bends[..., 1] * rng.uniform(0.3, 0.8, (count, 1))
    angles[..., END] += rng.normal(0, 0.07, (count, 4))
    # Bent fingers close in on the thumb's base.
    angles[..., ROLL] = np.radians([-4, 2, 8, 16]) * rng.uniform(0.3, 1.4, (count, 1))
    opening = np.where(rng.random((count, 1)) < 0.35, 0, rng.random((count, 1)))
    opening[loose] = rng.uniform(0.2, 1.3, (loose.sum(), 1))
    gaps = np.clip(opening + rng.normal(0, 0.08 + 0.25 * opening, (count, 3)), 0, 1.45)
    gaps = gaps * np.radians([26, 21, 27]) - np.radians([4, 3, 4])
    crossed = (rng.random(count) < 0.12) & raised[:, 0] & raised[:, 1] & ~raised[:, 2]
    gaps[crossed, 0] = -rng.uniform(0.25, 0.45, crossed.sum())
    angles[crossed, 0, FLEX] = angles[crossed, 1, FLEX] + 0.28
    spread = -np.cumsum(np.pad(gaps, ((0, 0), (1, 0))), axis=1)
    spread -= (0.3 * spread[:, :1] + 0.7 * spread[:, 1:2]) + rng.normal(0, 0.07, (count, 1))
    # Bending a knuckle locks it, in some hands sooner than in others.
    slack = rng.uniform(1.1, 1.2 + 0.5 * loose)[:, None] - bends[..., 0] - 0.25 * bends[..., 1]
    angles[..., SPREAD] = spread * slack.clip(0.05, 1)
    return angles


def _thumb(rng: np.random.Generator, rig: HandRig, fingers: np.ndarray) -> np.ndarray:
    """Of many thumbs, one that passes through nothing and, for most hands, touches a finger."""
    count, shape = len(fingers), (len(fingers), THUMB_CANDIDATES)
    angles = np.zeros((*shape, 6))
    opposition, bend = rng.uniform(0, 1, shape), rng.uniform(0, 1, shape)
    angles[..., ROLL] = -np.radians(5 + 105 * opposition)
    angles[..., SPREAD] = np.radians(rng.uniform(16, 70, shape))
    angles[..., TWIST] = -np.radians(58 - 30 * opposition + rng.normal(0, 10, shape))
    angles[..., MIDDLE] = np.radians(-12 + 70 * bend * rng.uniform(0.4, 1, shape))
    angles[..., END] = np.radians(-20 + 100 * bend * rng.uniform(0.1, 1, shape))
    thumb = rig.digits(angles[:, :, None], np.s_[:1])[0][:, :, 0]
    probes = np.stack([thumb[:, :, 2], thumb[:, :, 2:].mean(2), thumb[:, :, 3]], axis=2)

    flesh = np.concatenate([fingers, (fingers[:, :, 1:] + fingers[:, :, :-1]) / 2], axis=2)
    flesh = flesh.reshape(count, -1, 3)
    flat = probes.reshape(count, -1, 3)
    squared = (
        (flat**2).sum(2)[..., None] + (flesh**2).sum(2)[:, None] - 2 * flat @ flesh.swapaxes(1, 2)
    )
    gap = np.sqrt(np.abs(squared.min(2))).reshape(*shape, 3).min(2)
    over_palm = (probes[..., 0] > rig.joints[5, 0] - 0.015) & (probes[..., 1] < rig.joints[5, 1])
    in_palm = (over_palm * np.maximum(probes[..., 2] + 0.02, 0)).max(2)
    collision = np.maximum(0.015 - gap, 0) + in_palm

    # It reaches for a joint of the finger that is nearest to it anyway, or of any.
    rows = np.arange(count)
    tip_height = fingers[:, :, 3, 1] + rng.normal(0, 0.02, (count, 4)) + (0, 0.005, 0.02, 0.04)
    joint = rng.choice(4, count, p=[0.08, 0.2, 0.32, 0.4])
    miss = np.linalg.norm(thumb[:, :, 3] - fingers[rows, tip_height.argmin(1), joint, None], axis=2)
    mode = rng.random((count, 1))
    held_out = 0.05 * (opposition + bend)
    preference = np.where(mode < 0.55, miss, np.where(mode < 0.8, held_out * rng.random(shape), 0))
    return angles[rows, (preference + 6 * collision).argmin(1)]
