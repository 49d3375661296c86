"""Seeded, endless streams of labelled colour pictures."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.geometry import affine, axes_towards
from hand_pose_tracking.core.picture import LabelledPicture
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.detect.keypoints import hand_scale
from hand_pose_tracking.synthetic.generate import any_scene
from hand_pose_tracking.synthetic.person import Timeline
from hand_pose_tracking.synthetic.scene import Scene
from hand_pose_tracking.synthetic.shading import shaded

AT_WORK = 0.75
"""The share of scenes: photographs mostly show free hands."""


def pictures(
    seed: int, textures: Sequence[np.ndarray], size: tuple[int, int], metres: float | None = None
) -> Iterator[LabelledPicture]:
    """Upright close-ups that are `metres` wide for a hand of usual size, or else whole scenes."""
    for number in count():
        rng = np.random.default_rng([seed, number, 5])
        people = rng.random() < 0.88
        scene = any_scene(Timeline(rng, 12), people=people, at_work=AT_WORK, farthest=1.8)
        for frame in range(12):
            centre = scene.joints[frame, 0].mean(0) if people else np.array([0, 0, 1.0])
            if not people:  # a robot, or some other thing in view
                things = rng.permutation(scene.solids[frame, :, :3, 3])
                in_view = (np.abs(things[:, :2]).max(1) < things[:, 2]) & (things[:, 2] < 2)
                centre = things[in_view][0] if in_view.any() else centre
            rotation, distance = np.eye(3), float(np.linalg.norm(centre))
            focal = size[0] * rng.uniform(0.55, 1.6)
            if metres:
                joints = scene.joints[frame, 0] if people else rng.normal(0, 0.019, (21, 3))
                up = rng.normal(heading(joints, MEDIAPIPE), 0.1)
                rotation = np.array(axes_towards(centre.tolist(), up.tolist())).T
                focal = size[0] * distance / (metres * hand_scale(joints))
            camera = Camera(focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2)
            if centre[2] > 0.16:
                yield picture(
                    rng,
                    scene.moved(frame, affine(rotation, np.zeros(3))),
                    0,
                    camera,
                    size,
                    distance,
                    textures,
                )


def picture(
    rng: np.random.Generator,
    scene: Scene,
    frame: int,
    camera: Camera,
    size: tuple[int, int],
    distance: float,
    textures: Sequence[np.ndarray],
) -> LabelledPicture:
    rgb, exact = shaded(rng, scene, frame, camera, size, distance, textures)
    hands = scene.joints[frame]
    middle = hands[..., 2:].mean(1, keepdims=True)
    joints = np.concatenate([camera.project(hands), (hands[..., 2:] / middle - 1) * camera.fx], 2)
    shown = np.array([scene.shown(frame, camera, exact, hand) for hand in range(len(hands))])
    return LabelledPicture(rgb, joints, scene.right.astype(float), shown, exact=True)
