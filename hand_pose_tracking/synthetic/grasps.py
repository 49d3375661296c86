"""Fingers closed onto objects. Everything is in a right hand's frame."""

import numpy as np

from hand_pose_tracking.core.geometry import affine, axes_along, turn, unit
from hand_pose_tracking.kinematics.hand import END, FLEX, MIDDLE, ROLL, SPREAD, TWIST
from hand_pose_tracking.synthetic.fingers import random_fingers
from hand_pose_tracking.synthetic.raster import BOX, CYLINDER, ELLIPSOID
from hand_pose_tracking.synthetic.rig import HandRig

FINGER_RADIUS, PALM_DEPTH = 0.008, 0.015
CANDIDATES = 32


def signed_distance(kind: int, shape: np.ndarray, points: np.ndarray) -> np.ndarray:
    """From solids (..., 4, 4) to points (..., N, 3): negative inside, and exact near a face."""
    size = np.linalg.norm(shape[..., :3, :3], axis=-2, keepdims=True)
    local = np.abs((points - shape[..., None, :3, 3]) @ (shape[..., :3, :3] / size))
    if kind == BOX:
        return (local - size).max(-1)
    scaled = local / size * ((1, 0, 1) if kind == CYLINDER else 1)
    radius = np.linalg.norm(scaled, axis=-1) + 1e-9
    around = (radius - 1) * radius / (np.linalg.norm(scaled / size, axis=-1) + 1e-9)
    return around if kind == ELLIPSOID else np.maximum(around, local[..., 1] - size[..., 1])


def arched(rng: np.random.Generator, count: int, closure: np.ndarray) -> np.ndarray:
    """(count, 5, 6) angles of hands that reach for something, from flat at 0 to closed at 1."""
    angles, each = np.zeros((count, 5, 6)), (count, 1)
    # Towards the little finger, fingers curl further or are lifted away.
    bend = closure[:, None] + rng.normal(0.03, 0.08, each) * np.arange(4) * (0.3 + closure[:, None])
    bend += rng.normal(0, 0.05, (count, 4))
    angles[:, 1:, FLEX] = (bend * rng.uniform(0.5, 1.5, each) - 0.05).clip(-0.3, 1.45)
    angles[:, 1:, MIDDLE] = (bend * rng.uniform(0.5, 1.8, each) + 0.05).clip(0, 1.8)
    angles[:, 1:, END] = angles[:, 1:, MIDDLE] * rng.uniform(0.25, 0.75, each)
    angles[:, 1:, ROLL] = np.radians([-4, 2, 8, 16]) * rng.uniform(0.3, 1.4, each)
    fan = rng.uniform(-0.03, 0.26, each) * (1 - 0.7 * closure[:, None])
    angles[:, 1:, SPREAD] = fan * (0.9, 0, -0.8, -1.9) + rng.normal(0, 0.04, (count, 4))
    opposition = (0.1 + 1.4 * closure + rng.normal(0, 0.15, count)).clip(0, 0.85)
    angles[:, 0, ROLL] = -np.radians(5 + 95 * opposition)
    angles[:, 0, SPREAD] = np.radians(rng.uniform(25, 65, count))
    angles[:, 0, TWIST] = -np.radians(58 - 30 * opposition + rng.normal(0, 8, count))
    angles[:, 0, MIDDLE:] = rng.uniform(-0.15, 0.35 + 0.5 * closure[:, None], (count, 2))
    return angles


def random_grasps(
    rng: np.random.Generator, rig: HandRig, count: int, kind: int
) -> tuple[np.ndarray, np.ndarray]:
    """Angles (count, 5, 6), and the solids (count, 4, 4) of this kind that they hold."""
    angles = arched(rng, count, rng.uniform(0.2, 0.85, count))
    odd = rng.random(count) < 0.15
    if odd.any():
        angles[odd] = random_fingers(rng, rig, int(odd.sum()))
    in_palm = rng.random((count, 1, 1)) < 0.38
    shapes = np.where(in_palm, _in_palm(rng, rig, count), _between_tips(rng, rig, angles))
    return _closed_onto(rng, rig, angles, kind, shapes), shapes


def random_offers(
    rng: np.random.Generator, rig: HandRig, count: int, kind: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same for open hands on which a solid lies, as in a handover."""
    size = rng.uniform((0.015, 0.025, 0.005), (0.045, 0.08, 0.032), (count, 3))
    lean = rng.normal(0, 0.22, (2, count))
    axes = turn(2, rng.uniform(0, np.pi, count)) @ turn(0, lean[0]) @ turn(1, lean[1])
    middle = rng.normal(0.7 * rig.joints[9], (0.018, 0.022, 0), (count, 3))
    middle[:, 2] -= PALM_DEPTH + size[:, 2] + rng.exponential(0.008, count)
    shapes, angles = affine(axes * size[:, None], middle), arched(rng, count, rng.random(count) / 2)
    touching = rng.random((count, 5, 1)) < 0.5
    return np.where(touching, _closed_onto(rng, rig, angles, kind, shapes), angles), shapes


def _in_palm(rng: np.random.Generator, rig: HandRig, count: int) -> np.ndarray:
    """Handles, bottles, tools, balls and phones, which lie across the palm."""
    depth = np.exp(rng.uniform(np.log(0.006), np.log(0.048), count))
    width = np.where(rng.random(count) < 0.6, depth, rng.uniform(0.015, 0.045, count))
    length = np.maximum(np.exp(rng.uniform(np.log(0.03), np.log(0.18), count)), depth)
    axes = turn(2, rng.normal(1.25, 0.4, count)) @ turn(0, rng.normal(0, 0.12, count))
    middle = rig.joints[9] * rng.uniform(0.7, 1.15, (count, 1))
    middle[:, 2] -= PALM_DEPTH + depth + rng.exponential(0.005, count)
    middle += axes[..., 1] * ((length - 0.03) * rng.uniform(-1, 1, count))[:, None]
    return affine(axes * np.column_stack([width, length, depth])[:, None], middle)


def _between_tips(rng: np.random.Generator, rig: HandRig, angles: np.ndarray) -> np.ndarray:
    """From blocks to cartons and lids: as wide as the gap between the thumb and the fingers."""
    count, tips = len(angles), rig.digits(angles)[0][:, :, 3]
    share = rng.uniform(0, 0.8, (count, 1))
    fingers = tips[:, 1] * (1 - share) + tips[:, 2] * share
    gap, grip = fingers - tips[:, 0], (fingers + tips[:, 0]) / 2
    width = (np.linalg.norm(gap, axis=1) / 2 - FINGER_RADIUS).clip(0.003, 0.05)
    width *= np.where(rng.random(count) < 0.2, rng.uniform(0.15, 1, count), 1)
    # The axes are: sideways, along the grip, and away from the palm.
    away = unit(grip - 0.7 * rig.joints[9]) + rng.normal(0, 0.25, (count, 3))
    outward, across, sideways = np.moveaxis(axes_along(gap, away), -1, 0)
    size = np.exp(rng.uniform(np.log(0.008), np.log(0.13), (count, 1)))
    sizes = size * np.exp(rng.normal(0, 0.45, (count, 2)))
    upright = rng.random((count, 1)) < 0.5
    sizes[:, 0] = np.where(rng.random(count) < 0.5, width, sizes[:, 0])
    # A cylinder is held by its end or by its side.
    second, third = np.where(upright, outward, sideways), np.where(upright, sideways, -outward)
    reach = np.where(upright[:, 0], sizes[:, 1], sizes[:, 0])
    middle = grip + outward * np.maximum(reach - rng.uniform(0.008, 0.035, count), 0)[:, None]
    axes = np.stack([across, second, third], -1)
    return affine(axes * np.column_stack([width, sizes[:, 1], sizes[:, 0]])[:, None], middle)


def _closed_onto(
    rng: np.random.Generator, rig: HandRig, angles: np.ndarray, kind: int, shapes: np.ndarray
) -> np.ndarray:
    """Of many variants of each digit, one that touches the solid without entering it."""
    count = len(angles)
    play = np.array([(0.3, 0, 0.25, 0, 0.3, 0.35), *[(0, 0.42, 0, 0, 0.5, 0)] * 4])
    steps = rng.normal(size=(count, CANDIDATES, 5, 6)) * play
    steps[..., 1:, END] = 0.55 * steps[..., 1:, MIDDLE]
    steps[:, 0] = 0
    least = np.array([(-2, 0, 0.2, -2, -0.3, -0.4), *[(-1, -0.4, -1, 0, -0.05, -0.15)] * 4])
    most = np.array([(0, 0, 1.3, 0, 1, 1.4), *[(1, 1.55, 1, 0, 1.9, 1.4)] * 4])
    tried = (angles[:, None] + steps).clip(least, most)
    joints = rig.digits(tried)[0][..., 1:, :]
    gaps = signed_distance(kind, shapes, joints.reshape(count, -1, 3)) - FINGER_RADIUS
    gaps = gaps.reshape(joints.shape[:-1])
    cost = 4 * (-gaps).clip(0).sum(-1) + np.abs(gaps).clip(0, 0.025) @ (0.1, 0.3, 1)
    best = (cost + 0.008 * np.abs(steps).sum(-1)).argmin(1)
    return np.take_along_axis(tried, best[:, None, :, None], 1)[:, 0]
