"""Whole scenes: a person, a room and a camera, over a number of frames."""

from dataclasses import dataclass

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.geometry import affine, apply, axes_along, turn, unit
from hand_pose_tracking.synthetic import person, raster, room
from hand_pose_tracking.synthetic.person import Arm, Solid, Timeline
from hand_pose_tracking.synthetic.rig import Mesh, individual, random_rigs

FAR = 9.0
BODY_BONES = 4
NEAREST_HAND, FARTHEST_HAND = 0.2, 1.5


@dataclass(frozen=True)
class Scene:
    """Everything in the camera's frame, for T frames."""

    joints: np.ndarray
    """(T, hands, 21, 3). Hands may be hidden or out of view."""
    right: np.ndarray
    meshes: list[tuple[Mesh, np.ndarray, bool]]
    """Each mesh, its bones' transforms (T, B, 4, 4), and whether they keep its handedness."""
    kinds: np.ndarray
    solids: np.ndarray
    """(T, S, 4, 4)."""

    @property
    def heads(self) -> np.ndarray:
        """(T, people, 3): the top of each body's head, less ten centimetres."""
        bodies = [each for each in self.meshes if each[1].shape[1] == BODY_BONES]
        crowns = [
            apply(b[:, 1], m.vertices[[m.vertices[:, 1].argmin()]] + (0, 0.1, 0))
            for m, b, _ in bodies
        ]
        return np.concatenate([np.empty((len(self.joints), 0, 3)), *crowns], axis=1)

    @classmethod
    def of(
        cls,
        view: np.ndarray,
        arms: list[Arm],
        bodies: list[tuple[Mesh, np.ndarray]],
        props: list[Solid],
    ) -> "Scene":
        """`view` (T, 4, 4) takes the world into the camera's frame."""
        solids = props + [solid for arm in arms for solid in arm.solids]
        transforms = np.empty((len(view), len(solids), 4, 4))
        for index, (_, transform) in enumerate(solids):
            transforms[:, index] = transform
        joints = np.array([apply(view, arm.joints) for arm in arms]).reshape(-1, len(view), 21, 3)
        meshes = [(arm.mesh, arm.bones, arm.right) for arm in arms] + [(*b, True) for b in bodies]
        mirrored = bool(np.linalg.det(view[0]) < 0)
        return cls(
            joints.swapaxes(0, 1),
            np.array([arm.right != mirrored for arm in arms], bool),
            [(mesh, view[:, None] @ bones, proper != mirrored) for mesh, bones, proper in meshes],
            np.array([kind for kind, _ in solids], np.int64),
            view[:, None] @ transforms,
        )

    def render(self, frame: int, camera: Camera, width: int, height: int) -> np.ndarray:
        """Exact depth in metres, `FAR` where there is nothing."""
        depth = np.full((height, width), FAR, np.float32)
        projection = affine(camera.matrix, np.zeros(3))
        for mesh, bones, proper in self.meshes:
            skin = (mesh.vertices, mesh.faces, mesh.bones, mesh.weights)
            raster.draw_mesh(depth, projection @ bones[frame], *skin, 1.0 if proper else -1.0)
        to_pixels = projection @ self.solids[frame]
        raster.draw_solids(depth, self.kinds, to_pixels, np.linalg.inv(to_pixels))
        return depth


def looking_at(eye: np.ndarray, target: np.ndarray, roll: np.ndarray | float = 0.0) -> np.ndarray:
    """The view (..., 4, 4) of a camera at `eye`."""
    down, forward, across = np.moveaxis(axes_along(target - eye, np.array([0, 1, 1e-3])), -1, 0)
    rotation = turn(2, roll) @ np.stack([across, down, forward], axis=-2)
    return affine(rotation, -(rotation @ eye[..., None])[..., 0])


def random_scene(time: Timeline, *, people: bool = True, heaps: int = 2) -> Scene:
    """A scene whose camera sees the first hand from 0.2 to 1.5 m, from any direction."""
    rng, still = time.rng, time.rate is None
    hand, body = random_rigs(rng)
    hand = individual(rng, hand)
    distance = NEAREST_HAND + (FARTHEST_HAND - NEAREST_HAND) * rng.beta(1.4, 2.1)
    posture = rng.choice(5, p=[0.38, 0.4, 0.11, 0.03, 0.08])
    other = posture if posture >= person.ON_DESK or rng.random() < 0.25 else person.HANGING
    right, roam = bool(rng.integers(2)), 1.0 if still else min(distance * rng.uniform(0.2, 1), 1)
    arms = [
        person.moving_arm(time, hand, body, right=right, posture=posture, roam=roam),
        person.moving_arm(time, hand, body, right=not right, posture=other, roam=roam),
    ]
    target = arms[0].joints.mean(1)
    seated = posture == person.ON_DESK or rng.random() < 0.5
    props = room.shell(rng, seated=seated)
    at_desk = posture == person.ON_DESK or (seated and rng.random() < 0.5)
    if at_desk:
        lowest = arms[0].joints[..., 1].max(1) + 0.008 + rng.exponential(0.02)
        lowest = lowest if posture == person.ON_DESK else np.maximum(lowest, 0.34)
        props += room.desk(rng, lowest if still else lowest.max(keepdims=True))
    props += room.clutter(rng, np.array([0, 0.2, 0.6]), 0.6, int(rng.integers(heaps + 1)))
    props += room.clutter(rng, target.mean(0), 0.45, int(rng.integers(heaps // 2 + 1)))
    if people and rng.random() < 0.1:
        props.append(person.held_object(rng, arms[0]))

    shots = time.frames if still else 1
    target = target if still else target.mean(0, keepdims=True)
    place = rng.choice(3, p=[0.7, 0.18, 0.12])
    if place == 0:  # facing the person
        direction = rng.normal((0, -0.1, -1), (0.42, 0.3, 0), (shots, 3))
    elif place == 1:  # anywhere but behind them
        direction = rng.normal((0, -0.3, -0.3), 1, (shots, 3))
    else:  # on their head
        direction = rng.normal((0, -0.2, -0.14), 0.05, (shots, 3)) - target
        distance = min(distance, 0.5)
    if at_desk:
        direction[:, 1] = -np.abs(direction[:, 1])
    eye = target + unit(direction) * distance
    aim = target + rng.normal(0, 0.22 if still else 0.1, (shots, 3)) * distance
    view = looking_at(eye, aim, rng.normal(0, rng.choice([0.1, 2], p=[0.85, 0.15]), shots))
    view = np.broadcast_to(view, (time.frames, 4, 4))
    if not people:
        return Scene.of(view, [], [], props)
    bones = person.body_bones(time, body, seated=seated)
    if rng.random() < 0.5:
        hair = affine(np.diag(rng.uniform(0.075, 0.115, 3)), body.pivots[1] + (0, -0.14, 0))
        props.append((raster.ELLIPSOID, bones[:, 1] @ hair))
    return Scene.of(view, arms, [] if place == 2 else [(body.mesh, bones)], props)
