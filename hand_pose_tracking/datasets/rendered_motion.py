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
from hand_pose_tracking.kinematics.inverse import imitate
from hand_pose_tracking.synthetic import person, raster, room
from hand_pose_tracking.synthetic.generate import photograph
from hand_pose_tracking.synthetic.rig import random_rigs
from hand_pose_tracking.synthetic.scene import Scene
from hand_pose_tracking.synthetic.sensor import TYPICAL

NYU_AS_MEDIAPIPE = [35, *(tip + step for tip in (24, 18, 12, 6, 0) for step in (5, 3, 1, 0))]


def nyu_poses(folder: Path) -> np.ndarray:
    """(N, 21, 3) metres."""
    columns = []
    for axis in "uvd":
        with reading(path := folder / "nyu" / f"joint_1_{axis}.csv", "NYU's 36 test joints"):
            columns.append(np.loadtxt(path, delimiter=",")[:, NYU_AS_MEDIAPIPE])
    return in_metres(np.stack(columns, axis=-1), NYU_CAMERA)


def rendered_motion(folder: Path, frames: int | None = None) -> Iterator[LabelledFrame]:
    """`folder` holds `nyu` and `webxr_hand`. Whole frames, with an arm, a body and sensor noise."""
    rig, poses = read_webxr_hand(folder / "webxr_hand" / "right.glb"), nyu_poses(folder)
    side = np.eye(4) if is_right(poses, MEDIAPIPE) else person.MIRROR
    poses = poses @ side[:3, :3]
    rng = np.random.default_rng(0)
    body = random_rigs(rng)[1]
    shoulder = np.median(poses[:, 0], axis=0) + np.array([0, 0.02, 0.42])
    placement, angles = imitate(rig.joints, poses[:frames])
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
