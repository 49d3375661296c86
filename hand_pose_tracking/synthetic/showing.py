"""Stills of a hand that is shown to the camera, palm first or edge on: a sign, or a thing on it."""

import numpy as np

from hand_pose_tracking.core.geometry import unit
from hand_pose_tracking.synthetic import person, room
from hand_pose_tracking.synthetic.fingers import random_fingers
from hand_pose_tracking.synthetic.grasps import random_grasps, random_offers
from hand_pose_tracking.synthetic.person import Timeline
from hand_pose_tracking.synthetic.raster import BOX, CYLINDER, ELLIPSOID
from hand_pose_tracking.synthetic.rig import individual, random_rigs
from hand_pose_tracking.synthetic.scene import Scene, looking_at

OFFERED, GRASPED = 0.2, 0.07


def showing_scene(rng: np.random.Generator, frames: int) -> Scene:
    time, (hand, body) = Timeline(rng, frames), random_rigs(rng)
    hand, chance, shapes = individual(rng, hand), rng.random(), None
    kind = int(rng.choice([BOX, CYLINDER, ELLIPSOID], p=[0.55, 0.25, 0.2]))
    if chance < OFFERED + GRASPED:
        holding = random_offers if chance < OFFERED else random_grasps
        angles, shapes = holding(rng, hand, frames, kind)
    else:
        angles = random_fingers(rng, hand, frames)
    posture, right = int(rng.choice([person.GREETING, person.SHOWN])), bool(rng.integers(2))
    arm = person.moving_arm(
        time, hand, body, right=right, posture=posture, fingers=lambda *_: angles
    )
    placement, target = arm.bones[:, 1], arm.joints.mean(1)
    if shapes is not None:
        arm.solids.append((kind, placement @ shapes))
    around, tilt = rng.normal(0, (float(rng.choice([0.35, 1.1])), 0.28), (frames, 2)).T
    in_hand = unit(np.column_stack([np.sin(around), tilt, -np.cos(around)]))
    eye = target + np.einsum("tij,tj->ti", placement[:, :3, :3], in_hand) * rng.uniform(0.35, 1.1)
    view = looking_at(eye, rng.normal(target, 0.1), rng.normal(0, 0.1, frames))
    bones = person.body_bones(time, body, seated=False)
    return Scene.of(view, [arm], [(body.mesh, bones)], room.shell(rng, seated=False))
