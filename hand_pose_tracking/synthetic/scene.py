"""Whole scenes: a person, a room and a camera, over a number of frames."""

from dataclasses import dataclass, replace

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.geometry import affine, apply, axes_along, turn, unit
from hand_pose_tracking.synthetic import person, raster, room
from hand_pose_tracking.synthetic.fingers import leaning_fingers
from hand_pose_tracking.synthetic.person import Arm, Solid, Timeline
from hand_pose_tracking.synthetic.rig import Mesh, individual, random_rigs

FAR = 9.0
BODY_BONES = 4
FIST_AREA = 0.005
"""Square metres."""
NEAREST_HAND = 0.2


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
    limbs: np.ndarray
    """(S,): whether each solid is part of an upper arm."""

    def body_points(self, rng: np.random.Generator, frame: int) -> np.ndarray:
        """(N, 3) places on the bodies: heads, trunks and legs."""
        points = [np.empty((0, 3))]
        for mesh, bones, _ in self.meshes:
            if bones.shape[1] == BODY_BONES:
                chosen = rng.integers(len(mesh.vertices), size=12)
                moved = apply(bones[frame, mesh.bones[chosen, 0]], mesh.vertices[chosen, None])
                points.append(moved[:, 0])
        return np.concatenate(points)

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
            np.array([False] * len(props) + [n < 3 for a in arms for n in range(len(a.solids))]),
        )

    def moved(self, frame: int, transform: np.ndarray) -> "Scene":
        """One frame, after a rigid transform (4, 4) of everything in it."""
        one = np.s_[frame : frame + 1]
        meshes = [(mesh, transform @ bones[one], proper) for mesh, bones, proper in self.meshes]
        joints, solids = apply(transform, self.joints[one]), transform @ self.solids[one]
        return replace(self, joints=joints, meshes=meshes, solids=solids)

    def render(self, frame: int, camera: Camera, width: int, height: int) -> np.ndarray:
        """Exact depth in metres, `FAR` where there is nothing."""
        depth = np.full((height, width), FAR, np.float32)
        self._draw_meshes(frame, camera, depth, np.empty((0, 0), np.int32))
        raster.draw_solids(depth, self.kinds, *self._solids_in_pixels(frame, camera))
        return depth

    def render_surfaces(
        self, frame: int, camera: Camera, width: int, height: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Also what each pixel shows: the meshes' faces are counted first, then the solids."""
        depth = np.full((height, width), FAR, np.float32)
        surfaces = np.full(depth.shape, -1, np.int32)
        faces = self._draw_meshes(frame, camera, depth, surfaces)
        solids = (self.kinds, *self._solids_in_pixels(frame, camera))
        for number in range(len(self.kinds)):
            before = depth.copy()
            raster.draw_solids(depth, *(each[number : number + 1] for each in solids))
            np.copyto(surfaces, faces + number, where=depth < before)
        return depth, surfaces

    def shown(self, frame: int, camera: Camera, depth: np.ndarray, hand: int) -> float:
        """How much of a hand the exact `depth` shows: 1 for as much as a fist has, or more."""
        own, faces = np.full_like(depth, FAR), np.zeros(depth.shape, np.int32)
        replace(self, meshes=[self.meshes[hand]])._draw_meshes(frame, camera, own, faces)
        mesh, seen = self.meshes[hand][0], (own <= depth) & (own < FAR)
        beyond_wrist = mesh.bones[mesh.faces[faces[seen], 0], 0] > 0
        area = np.square(own[seen][beyond_wrist]).sum() / (camera.fx * camera.fy)
        return min(float(area) / FIST_AREA, 1)

    def _draw_meshes(
        self, frame: int, camera: Camera, depth: np.ndarray, surfaces: np.ndarray
    ) -> int:
        projection, faces = affine(camera.matrix, np.zeros(3)), 0
        for mesh, bones, proper in self.meshes:
            skin = (mesh.vertices, mesh.faces, mesh.bones, mesh.weights, 1.0 if proper else -1.0)
            raster.draw_mesh(depth, projection @ bones[frame], *skin, surfaces, faces)
            faces += len(mesh.faces)
        return faces

    def _solids_in_pixels(self, frame: int, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        to_pixels = affine(camera.matrix, np.zeros(3)) @ self.solids[frame]
        return to_pixels, np.linalg.inv(to_pixels)


def looking_at(eye: np.ndarray, target: np.ndarray, roll: np.ndarray | float = 0.0) -> np.ndarray:
    """The view (..., 4, 4) of a camera at `eye`."""
    down, forward, across = np.moveaxis(axes_along(target - eye, np.array([0, 1, 1e-3])), -1, 0)
    rotation = turn(2, roll) @ np.stack([across, down, forward], axis=-2)
    return affine(rotation, -(rotation @ eye[..., None])[..., 0])


def random_scene(
    time: Timeline, *, people: bool = True, heaps: int = 2, farthest: float = 1.5
) -> Scene:
    """A person in a room, whose camera sees the first hand from any direction."""
    rng, still = time.rng, time.rate is None
    hand, body = random_rigs(rng)
    hand = individual(rng, hand)
    distance = NEAREST_HAND + (farthest - NEAREST_HAND) * rng.beta(1.4, 2.1)
    posture = rng.choice(5, p=[0.4, 0.44, 0.04, 0.05, 0.07])
    other = posture if posture >= person.ON_DESK or rng.random() < 0.25 else person.HANGING
    right, roam = bool(rng.integers(2)), 1.0 if still else min(distance * rng.uniform(0.2, 1), 1)
    arms = [
        person.moving_arm(
            time, hand, body, right=right, posture=posture, roam=roam, fingers=leaning_fingers
        ),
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
    if rng.random() < (0.05 if people else 0.5):
        props += room.robot_arm(rng, target.mean(0) + rng.normal((0.5 * people, 0, 0), 0.15))

    shots = time.frames if still else 1
    target = target if still else target.mean(0, keepdims=True)
    place = rng.choice(4, p=[0.64, 0.16, 0.1, 0.1])
    if place == 0:  # facing the person
        direction = rng.normal((0, -0.1, -1), (0.42, 0.3, 0), (shots, 3))
    elif place == 1:  # anywhere but behind them
        direction = rng.normal((0, -0.3, -0.3), 1, (shots, 3))
    elif place == 3:  # along the fingers, or at the hand's edge
        in_hand = np.array([(0, 1, -0.6), (1, 0.2, 0), (-1, 0.2, 0)])[rng.integers(3)]
        direction = rng.normal(arms[0].bones[:shots, 1, :3, :3] @ in_hand, 0.25)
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
