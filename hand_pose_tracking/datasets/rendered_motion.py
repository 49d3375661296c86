"""Real motion on an unseen hand: the WebXR hand fitted to NYU's test poses, and rendered."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.errors import reading
from hand_pose_tracking.core.geometry import affine, axes_along, unit
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.datasets.published import NYU_CAMERA, in_metres
from hand_pose_tracking.datasets.webxr import read_webxr_hand
from hand_pose_tracking.hands.anatomy import is_right
from hand_pose_tracking.synthetic import person, raster, room
from hand_pose_tracking.synthetic.generate import photograph
from hand_pose_tracking.synthetic.rig import DIGITS, HandRig, random_rigs
from hand_pose_tracking.synthetic.scene import Scene
from hand_pose_tracking.synthetic.sensor import TYPICAL

NYU_AS_MEDIAPIPE = [35, *(tip + step for tip in (24, 18, 12, 6, 0) for step in (5, 3, 1, 0))]
PALM = [0, 5, 9, 13, 17]
# Degrees, in the order of a digit's angles: least, usual, most.
THUMB_ANGLES = [(-120, 0, 5, -80, -20, -25), (-45, 0, 40, -45, 10, 10), (10, 0, 80, -10, 70, 90)]
FINGER_ANGLES = [(0, -35, -35, 0, -10, -10), (0, 15, 0, 0, 15, 10), (0, 100, 35, 0, 115, 90)]


def nyu_poses(folder: Path) -> np.ndarray:
    """(N, 21, 3) metres."""
    columns = []
    for axis in "uvd":
        with reading(path := folder / "nyu" / f"joint_1_{axis}.csv", "NYU's 36 test joints"):
            columns.append(np.loadtxt(path, delimiter=",")[:, NYU_AS_MEDIAPIPE])
    return in_metres(np.stack(columns, axis=-1), NYU_CAMERA)


def fit(rig: HandRig, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The placements (N, 4, 4) and angles that lay a rig's palm and bones along a right hand's."""
    own, wanted = rig.joints[PALM], poses[:, PALM]
    u, _, vt = np.linalg.svd(
        (wanted - wanted.mean(1, keepdims=True)).swapaxes(1, 2) @ (own - own.mean(0))
    )
    u[..., 2] *= np.linalg.det(u @ vt)[:, None]
    rotation = u @ vt
    lengths = np.linalg.norm(np.diff(rig.joints[DIGITS], axis=1), axis=2, keepdims=True)
    bones = unit(np.diff(poses[:, DIGITS], axis=2)) @ rotation[:, None] * lengths
    target = (rig.joints[DIGITS[:, :1]] + np.cumsum(bones, axis=2)).reshape(-1, 5, 9)

    def reached(angles: np.ndarray) -> np.ndarray:
        return rig.digits(angles)[0][:, :, 1:].reshape(-1, 5, 9)

    least, usual, most = np.radians([THUMB_ANGLES, *[FINGER_ANGLES] * 4]).swapaxes(0, 1)
    angles = np.tile(usual, (len(poses), 1, 1))
    for _ in range(10):  # damped Gauss-Newton
        now = reached(angles)
        slopes = np.stack([reached(angles + 1e-4 * step) - now for step in np.eye(6)], 2) / 1e-4
        slopes *= (most > least)[..., None]
        normal = slopes @ slopes.swapaxes(2, 3) + 2e-4 * np.eye(6)
        step = np.linalg.solve(normal, slopes @ (target - now)[..., None])[..., 0]
        angles = np.clip(angles + step.clip(-0.6, 0.6), least, most)
    return affine(rotation, wanted.mean(1) - rotation @ own.mean(0)), angles


def rendered_motion(folder: Path, frames: int | None = None) -> Iterator[LabelledFrame]:
    """`folder` holds `nyu` and `webxr_hand`. Whole frames, with an arm, a body and sensor noise."""
    rig, poses = read_webxr_hand(folder / "webxr_hand" / "right.glb"), nyu_poses(folder)
    side = np.eye(4) if is_right(poses, MEDIAPIPE) else person.MIRROR
    poses = poses @ side[:3, :3]
    rng = np.random.default_rng(0)
    body = random_rigs(rng)[1]
    shoulder = np.median(poses[:, 0], axis=0) + np.array([0, 0.02, 0.42])
    placement, angles = fit(rig, poses[:frames])
    hand = placement[:, :3, :3]
    from_elbow = unit(placement[:, :3, 3] - shoulder - (0, 0.22, -0.17))
    forearm = axes_along(from_elbow + hand[..., 1], hand[..., 0])
    arm = person.posed_arm(rng, rig, placement, angles, forearm.swapaxes(1, 2) @ hand, shoulder)
    # This mesh ends at the wrist.
    limb = [
        (raster.CYLINDER, affine(np.diag([0.027, 0.125, 0.019]), np.array([0, -0.125, 0]))),
        (raster.ELLIPSOID, affine(np.diag([0.041, 0.15, 0.035]), np.array([0, -0.165, 0]))),
    ]
    solids = arm.solids[:3] + [(kind, arm.bones[:, 0] @ shape) for kind, shape in limb]
    stance = affine(np.eye(3), shoulder - body.pivots[0])
    props = [(kind, stance @ shape) for kind, shape in room.shell(rng, seated=False)]
    view = np.broadcast_to(side, placement.shape)
    scene = Scene.of(
        view, [replace(arm, solids=solids)], [(body.mesh, np.tile(stance, (1, 4, 1, 1)))], props
    )
    for frame, joints in enumerate(scene.joints):
        yield photograph(
            rng, scene, frame, TYPICAL, NYU_CAMERA, (640, 480), joints[0, 9, 2], stamp=frame / 30
        )
