"""A person whose arms and fingers move, in a world with y down, where they face -z."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hand_pose_tracking.core.geometry import affine, axes_along, turn, unit
from hand_pose_tracking.synthetic import raster
from hand_pose_tracking.synthetic.fingers import random_fingers
from hand_pose_tracking.synthetic.rig import BodyRig, HandRig, Mesh

UPPER_ARM, FOREARM = 0.3, 0.255
MIRROR = np.diag([-1.0, 1, 1, 1])
RAISED, SHOWN, ON_DESK, HANGING, MIDDLE, GREETING = range(6)
# Where a right wrist goes, from its shoulder: least, most.
REACH = np.array(
    [
        [(-0.35, -0.35, -0.52), (0.3, 0.35, -0.1)],
        [(-0.3, -0.22, -0.5), (0.2, 0.2, -0.12)],
        [(-0.15, 0.25, -0.5), (0.2, 0.33, -0.28)],
        [(-0.16, 0.48, -0.18), (-0.04, 0.56, 0.04)],
        [(0.06, -0.05, -0.38), (0.24, 0.15, -0.26)],
        [(-0.06, -0.02, -0.4), (0.06, 0.12, -0.3)],
    ]
)

Solid = tuple[int, np.ndarray]
"""A kind from `raster`, and its transform: (4, 4), or one for each frame."""


@dataclass(frozen=True)
class Timeline:
    """Unrelated stills, or with a `rate` in Hz the frames of one movement."""

    rng: np.random.Generator
    frames: int
    rate: float | None = None

    def keys(self, seconds: float) -> np.ndarray:
        """Weights (frames, K) that ease through K key poses, about `seconds` apart."""
        if self.rate is None:
            return np.eye(self.frames)
        times = np.arange(self.frames) / self.rate
        spans = seconds * self.rng.uniform(0.5, 1.5, int(2 * times[-1] / seconds) + 3)
        knots = np.cumsum(spans) - spans[0] - spans[1] * self.rng.random()
        whole, part = np.divmod(np.interp(times, knots, np.arange(len(knots))), 1)
        position = whole + part**2 * (3 - 2 * part)
        return np.maximum(1 - np.abs(position[:, None] - np.arange(int(whole[-1]) + 2)), 0)

    def normal(self, mean: ArrayLike, deviation: ArrayLike, seconds: float) -> np.ndarray:
        """(frames, N) values that wander."""
        keys = self.keys(seconds)
        draws = self.rng.normal(size=(keys.shape[1], np.size(deviation)))
        return np.asarray(mean) + keys @ np.clip(draws, -2.3, 2.3) * np.asarray(deviation)


@dataclass(frozen=True)
class Arm:
    mesh: Mesh
    right: bool
    joints: np.ndarray
    """(T, 21, 3) in the world."""
    bones: np.ndarray
    """(T, 17, 4, 4) from the mesh to the world; the second is the hand's frame."""
    solids: list[Solid]
    """The upper arm, the elbow and the shoulder, then what is worn and held."""


def moving_arm(
    time: Timeline,
    rig: HandRig,
    body: BodyRig,
    *,
    right: bool,
    posture: int,
    roam: float = 1.0,
    pace: float | None = None,
    fingers: Callable[..., np.ndarray] = random_fingers,
) -> Arm:
    """The wrist uses the share `roam` of the posture's reach. A pose takes `pace` seconds."""
    rng = time.rng
    pace = pace or float(rng.choice([0.4, 0.8, 1.5, 30], p=[0.25, 0.4, 0.27, 0.08]))
    keys = time.keys(pace * 1.6)
    share = rng.random(3) * (1 - roam) + roam * rng.random((keys.shape[1], 3))
    reach = keys @ (REACH[posture, 0] + share * (REACH[posture, 1] - REACH[posture, 0]))
    length = np.clip(np.linalg.norm(reach, axis=1, keepdims=True), 0.16, 0.55)
    along = unit(reach)
    sideways = axes_along(along, time.normal((-0.5, 1, 0.3), (0.35, 0.25, 0.2), pace * 2))[..., 0]
    ahead = (length**2 + UPPER_ARM**2 - FOREARM**2) / (2 * length)
    elbow = along * ahead + sideways * np.sqrt(UPPER_ARM**2 - ahead**2)
    forearm = axes_along(along * length - elbow, sideways)

    usual = {
        SHOWN: (1.35, 0.5),
        GREETING: (1.35, 0.3),
        ON_DESK: (1.3, 0.4),
        HANGING: (0.2, 0.5),
    }.get(posture, (0.3, 1.0))
    pronation, flexion, deviation = time.normal((usual[0], 0, -0.08), (usual[1], 0.48, 0.2), pace).T
    if posture in (SHOWN, GREETING):
        flexion = 0.6 * flexion - 0.85 * forearm[:, 2, 1].clip(max=0) ** 2
    elif posture != RAISED:
        flexion *= 0.5
    wrist = turn(0, -flexion) @ turn(2, deviation)
    placement = affine(forearm @ turn(1, -pronation) @ wrist, body.pivots[0] + along * length)

    keys = time.keys(pace)
    angles = np.tensordot(keys, fingers(rng, rig, keys.shape[1]), 1)
    side = np.eye(4) if right else MIRROR
    return posed_arm(rng, rig, side @ placement, angles, wrist, side[:3, :3] @ body.pivots[0])


def posed_arm(
    rng: np.random.Generator,
    rig: HandRig,
    placement: np.ndarray,
    angles: np.ndarray,
    wrist: np.ndarray,
    shoulder: np.ndarray,
) -> Arm:
    """Dresses an arm. `placement` (T, 4, 4) is the hand's frame, mirrored for a left hand."""
    local, bones = rig.pose(angles, wrist)
    bones = placement[:, None] @ bones
    joints = local @ placement[:, :3, :3].swapaxes(1, 2) + placement[:, None, :3, 3]
    elbow = joints[:, 0] - FOREARM * bones[:, 0, :3, 1]
    girth = rng.uniform(0.04, 0.062)
    upper = axes_along(shoulder - elbow, np.array([1, 0.01, 0.3]))
    half = np.linalg.norm(shoulder - elbow, axis=-1).mean() / 2
    solids = [
        (raster.CYLINDER, affine(upper * (girth, half, girth), (shoulder + elbow) / 2)),
        (raster.ELLIPSOID, affine(np.eye(3) * girth, elbow)),
        (raster.ELLIPSOID, affine(np.eye(3) * girth * 1.15, shoulder)),
    ]

    def worn(kind: int, size: ArrayLike, offset: ArrayLike) -> Solid:
        return kind, bones[:, 0] @ affine(np.diag(np.asarray(size)), np.asarray(offset))

    if rng.random() < 0.4:
        cuff, radius = rng.uniform(0, 0.35) ** 2, rng.uniform(0.032, 0.05)
        half = (FOREARM - cuff) / 2
        solids.append(worn(raster.CYLINDER, (radius * 1.1, half, radius), (0, -cuff - half, 0)))
        for _ in range(3):
            fold = radius * rng.uniform((1, 0.6, 1), (1.35, 2, 1.35))
            offset = (0, -cuff - fold[1] - rng.uniform(0, 0.15), 0) + rng.normal(0, 0.005, 3)
            solids.append(worn(raster.ELLIPSOID, fold, offset))
    elif rng.random() < 0.15:
        solids.append(worn(raster.CYLINDER, (0.034, 0.012, 0.03), (0, -0.03, 0.003)))
    return Arm(rig.mesh, bool(np.linalg.det(placement[0]) > 0), joints, bones, solids)


def body_bones(time: Timeline, body: BodyRig, *, seated: bool) -> np.ndarray:
    """(T, 4, 4, 4) transforms of the body's bones."""

    def about(pivot: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        return affine(rotation, pivot - rotation @ pivot)

    nod, shake = time.normal((0.1, 0), (0.25, 0.45), 2).T
    sitting = time.rng.uniform(1.2, 1.6) if seated else 0.0
    thighs = about(body.pivots[2], turn(0, -sitting))
    shins = thighs @ about(body.pivots[3], turn(0, sitting))
    head = about(body.pivots[1], turn(1, shake) @ turn(0, nod))
    return np.stack(np.broadcast_arrays(np.eye(4), head, thighs, shins), axis=1)
