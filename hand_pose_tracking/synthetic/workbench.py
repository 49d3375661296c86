"""Hands at work: they rest on a table, reach for things and hold them. The table's top is y = 0."""

from dataclasses import replace

import numpy as np

from hand_pose_tracking.core.geometry import affine, apply, turn, unit
from hand_pose_tracking.synthetic import person, room
from hand_pose_tracking.synthetic.fingers import leaning_fingers
from hand_pose_tracking.synthetic.grasps import arched, random_grasps, signed_distance
from hand_pose_tracking.synthetic.person import Arm, Solid, Timeline
from hand_pose_tracking.synthetic.raster import BOX, CYLINDER, ELLIPSOID
from hand_pose_tracking.synthetic.rig import HandRig, individual, random_rigs
from hand_pose_tracking.synthetic.scene import Scene, looking_at

RESTING, REACHING, HOLDING = range(3)
PALM_DOWN = np.array([[-1.0, 0, 0], [0, 0, -1], [0, -1, 0]])
"""A right hand's axes when it lies flat and points away from its owner."""
FLESH = np.array([0.02, 0.016, 0.012, 0.009, 0.007, *[0.012, 0.009, 0.008, 0.007] * 4])
"""From each joint to the skin."""


def workbench_scene(time: Timeline, *, people: bool = True, farthest: float = 1.5) -> Scene:
    """The camera looks down at the first hand, from any side."""
    rng, still = time.rng, time.rate is None
    rig, body = random_rigs(rng)
    rig, right = individual(rng, rig), bool(rng.integers(2))
    arms = [_working_arm(time, rig, right=right)]
    if rng.random() < 0.4:
        arms.append(_beside(rng, _working_arm(time, rig, right=not right), arms[0], still=still))
    target, shoulder = arms[0].joints.mean(1), arms[0].solids[2][1][..., :3, 3]
    if not still:
        target, shoulder = target.mean(0, keepdims=True), shoulder.mean(0, keepdims=True)
    shots, bodies = len(target), []
    edge = np.maximum(shoulder[:, 2] - rng.uniform(0.12, 0.35), rng.uniform(-0.04, 0.1))
    props = _table(rng, edge) + _things(rng, arms, target, still=still)
    props += room.clutter(rng, np.array([0, 0.4, 0]), 1.0, int(rng.integers(3)))
    if rng.random() < (0.12 if people else 0.7):
        aside = rng.normal(0, 0.12, 3) + people * 0.45 * unit(rng.normal((0, -0.3, -1), 0.6))
        props += room.robot_arm(rng, target.mean(0) + aside - (0, 0.1, 0))
    if rng.random() < 0.4:
        stance = affine(np.eye(3), shoulder - body.pivots[0] * (1 if right else -1))
        bones = person.body_bones(time, body, seated=rng.random() < 0.5)
        bodies.append((body.mesh, stance[:, None] @ bones))

    distance = 0.25 + (farthest - 0.25) * rng.beta(1.9, 2.6)
    bearing, height = rng.uniform(0, 2 * np.pi, shots), np.arcsin(rng.uniform(0.15, 1, shots))
    level = np.cos(height)
    direction = np.column_stack([level * np.sin(bearing), -np.sin(height), level * np.cos(bearing)])
    aim = target + rng.normal(0, 0.25 if still else 0.15, (shots, 3)) * distance
    roll = rng.normal(0, rng.choice([0.1, 2], p=[0.75, 0.25]), shots)
    view = looking_at(target + direction * distance, aim, roll)
    view = np.broadcast_to(view, (time.frames, 4, 4))
    return Scene.of(view, arms, bodies, props) if people else Scene.of(view, [], [], props)


def _working_arm(time: Timeline, rig: HandRig, *, right: bool) -> Arm:
    rng, pace = time.rng, float(time.rng.choice([0.5, 1.0, 2.0, 30], p=[0.3, 0.4, 0.22, 0.08]))
    doing, keys = rng.choice(3, p=[0.16, 0.26, 0.58]), time.keys(pace)
    count, kind = int(keys.shape[1]), int(rng.choice([BOX, CYLINDER, ELLIPSOID], p=[0.5, 0.4, 0.1]))
    slope = rng.uniform(0.02, 0.35 if doing == RESTING else 1.0, count)
    if doing == RESTING:
        angles = arched(rng, count, np.minimum(rng.exponential(0.09, count), 0.5))
        pitch, roll, lift = rng.normal(-0.1, 0.08, count), rng.normal(0.08, 0.12, count), 0 * slope
    else:
        angles = arched(rng, count, rng.uniform(0, 0.7, count))
        if doing == REACHING and rng.random() < 0.3:
            angles = leaning_fingers(rng, rig, count)
        pitch = slope + rng.normal(-0.3, 0.4, count)
        usual = rng.normal(
            *[(0.25, 0.4), (1.2, 0.4), (2.4, 0.5)][rng.choice(3, p=[0.5, 0.38, 0.12])]
        )
        roll = usual + rng.normal(0, 0.25, count)
        lift = rng.exponential(rng.choice([0.004, 0.04, 0.15]), count)
    if doing == HOLDING:
        # In a film the object stays the same.
        angles, shapes = random_grasps(rng, rig, count if time.rate is None else 1, kind)
        angles = np.broadcast_to(angles, (count, 5, 6))
    yaw, deviation = rng.normal(-0.25, 0.35, count), rng.normal(0, 0.22, count)
    slope, pitch, roll, lift, yaw, deviation = (
        keys @ values for values in (slope, pitch, roll, lift, yaw, deviation)
    )
    angles = np.tensordot(keys, angles, 1)
    forearm = turn(1, yaw) @ PALM_DOWN @ turn(0, -slope) @ turn(1, roll)
    axes = turn(1, yaw + deviation) @ PALM_DOWN @ turn(0, -pitch) @ turn(1, roll)
    heights = np.pad(rig.digits(angles)[0].reshape(-1, 20, 3), ((0, 0), (1, 0), (0, 0)))
    lowest = (np.einsum("tjk,tk->tj", heights, axes[:, 1]) + FLESH).max(1)
    wrist = time.normal((0, 0, 0), (0.06, 0, 0.06), 1.5 * pace) - np.outer(lowest + lift, (0, 1, 0))
    upper = unit(time.normal((0.2, -0.8, 0.7), (0.2, 0.3, 0.3), 3 * pace))
    shoulder = wrist - person.FOREARM * forearm[..., 1] + person.UPPER_ARM * upper
    side = np.eye(4) if right else person.MIRROR
    bend, placement = forearm.swapaxes(1, 2) @ axes, side @ affine(axes, wrist)
    arm = person.posed_arm(rng, rig, placement, angles, bend, shoulder @ side[:3, :3])
    if doing == HOLDING:
        arm.solids.extend(_held(rng, kind, placement @ shapes))
    return arm


def _held(rng: np.random.Generator, kind: int, shape: np.ndarray) -> list[Solid]:
    """The solid in the hand, and what goes on from its end: a neck, a head, a tube or cloth."""
    solids, choice = [(kind, shape)], rng.random()
    axes = unit(shape[..., :3, :3].swapaxes(1, 2)).swapaxes(1, 2)
    end = affine(axes, shape[:, :3, 3] + shape[:, :3, 1])
    if choice < 0.3:
        size = np.exp(rng.uniform(np.log(0.008), np.log(0.09), 3))
        solids.append((int(rng.integers(3)), end @ affine(np.diag(size), size * (0, 0.9, 0))))
    elif choice < 0.45:
        cloth, radius = rng.random() < 0.5, rng.uniform(0.003, 0.02)
        for _ in range(5):
            size = np.array([rng.uniform(0.02, 0.07) if cloth else radius, 0.035, radius])
            end = end @ affine(turn(0, rng.normal(0, 0.4)) @ turn(2, rng.normal(0, 0.3)), 0 * size)
            link = affine(np.diag(size * (1, 1.2 + 0.5 * cloth, 1)), size * (0, 1, 0))
            solids.append((ELLIPSOID if cloth else CYLINDER, end @ link))
            end = end @ affine(np.eye(3), size * (0, 2, 0))
    return solids


def _beside(rng: np.random.Generator, arm: Arm, other: Arm, *, still: bool) -> Arm:
    """The arm moved to its own side of the other one, often only until the hands just touch."""
    outward = unit(np.array([-1 if arm.right else 1, -abs(rng.normal(0, 0.2)), rng.normal(0, 0.4)]))
    shifts = np.linspace(0.04, 0.3, 14)[:, None] * outward
    gaps = arm.joints[:, None, 1::2, None] - other.joints[:, None, None, 1::2]
    touching = np.linalg.norm(gaps + shifts[:, None, None], axis=-1).min((2, 3)) < 0.022
    first_clear = (touching * np.arange(1, 15)).max(1).clip(0, 13)
    shift = shifts[first_clear if still else first_clear.max(keepdims=True)]
    move = affine(np.eye(3), shift + outward * rng.choice([0, rng.uniform(0, 0.35)], p=[0.4, 0.6]))
    return replace(
        arm,
        joints=apply(move, arm.joints),
        bones=move[:, None] @ arm.bones,
        solids=[(kind, move @ shape) for kind, shape in arm.solids],
    )


def _table(rng: np.random.Generator, edge: np.ndarray) -> list[Solid]:
    """With the floor, and a wall behind it. `edge` is the z of its owner's side."""
    size = np.array([rng.uniform(0.3, 1), 0.02, rng.uniform(0.25, 0.6)])
    middle = np.outer(edge - size[2], (0, 0, 1)) + (rng.normal(0, 0.1), 0.02, 0)
    return [
        (BOX, affine(np.diag(size), middle)),
        (BOX, affine(np.diag([6, 0.05, 6]), np.array([0, 0.8, 0]))),
        (BOX, affine(np.diag([6, 4, 0.05]), np.array([0, 0, rng.choice([-1, 1]) * 2.2]))),
    ]


def _things(
    rng: np.random.Generator, arms: list[Arm], around: np.ndarray, *, still: bool
) -> list[Solid]:
    """Blocks, cans, cartons and tools on the table. One that an arm would enter is left out."""
    limbs = [each for a in arms for each in (a.joints, a.joints[:, :1] - a.bones[:, :1, :3, 1] / 9)]
    flesh, solids = np.concatenate(limbs, 1), []
    for _ in range(rng.integers(9)):
        kind = int(rng.choice([BOX, CYLINDER, ELLIPSOID], p=[0.5, 0.38, 0.12]))
        size = np.exp(rng.uniform(np.log((0.01, 0.006, 0.01)), np.log((0.11, 0.12, 0.06))))
        size[0] = size[2] if kind == CYLINDER else size[0]
        place = rng.normal(around, 0.17) * (1, 0, 1) - size * (0, 1, 0)
        shape = affine(turn(1, rng.uniform(0, 6, len(place))) * size, place)
        entered = signed_distance(kind, shape, flesh).min(1) < 0.006
        shape[entered if still else entered.any(keepdims=True), 1, 3] = 3  # under the floor
        solids.append((kind, shape))
    return solids
