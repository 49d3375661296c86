"""Skinned meshes, moved by the hand's kinematics and in its frame."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.geometry import affine, apply, axes_along
from hand_pose_tracking.kinematics.hand import (
    DIGITS,
    forward,
    lengths_of,
)

RIG_FILE = Path(__file__).with_name("rig.npz")


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    bones: np.ndarray
    """(V, 4): the bones that move each vertex."""
    weights: np.ndarray


@dataclass(frozen=True)
class HandRig:
    """A right hand. Its bones are the forearm, the palm and three for each digit."""

    mesh: Mesh
    joints: np.ndarray
    """(21, 3) at rest, in MediaPipe's order."""
    frames: np.ndarray
    """(5, 3, 3, 3): the axes of the digits' bones at rest."""

    def digits(self, angles: np.ndarray, which: slice = np.s_[:]) -> tuple[np.ndarray, np.ndarray]:
        """Joints (..., D, 4, 3) and bone axes (..., D, 3, 3, 3) for angles (..., D, 6)."""
        rest = self.joints[DIGITS[which]]
        return forward(rest[:, 0], lengths_of(rest), angles)

    def pose(self, angles: np.ndarray, wrist: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Joints (T, 21, 3) and bone transforms (T, 17, 4, 4), in the hand's frame.

        `wrist` (T, 3, 3) is the hand's rotation in the forearm's frame.
        """
        joints, axes = self.digits(angles)
        rotations = axes @ self.frames.swapaxes(-1, -2)
        shifts = joints[:, :, :3] - (rotations @ self.joints[DIGITS[:, :3], :, None])[..., 0]
        forearm = affine(wrist.swapaxes(-1, -2), np.zeros(3))[:, None]
        palm = np.broadcast_to(np.eye(4), forearm.shape)
        bones = np.concatenate([forearm, palm, affine(rotations, shifts).reshape(-1, 15, 4, 4)], 1)
        return np.pad(joints.reshape(-1, 20, 3), ((0, 0), (1, 0), (0, 0))), bones


@dataclass(frozen=True)
class BodyRig:
    """A person without arms, facing -z with y down. Its bones: trunk, head, thighs, shins."""

    mesh: Mesh
    pivots: np.ndarray
    """The right shoulder, the neck, a hip and a knee. The origin is between the shoulders."""


def strongest_bones(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Mesh.bones` and `Mesh.weights` from a weight for every vertex and bone."""
    bones = np.argsort(-weights, axis=1)[:, :4]
    kept = np.take_along_axis(weights, bones, axis=1)
    return bones.astype(np.int32), kept / kept.sum(axis=1, keepdims=True)


@cache
def _arrays() -> dict[str, np.ndarray]:
    with np.load(RIG_FILE) as file:
        return {
            name: array.astype(float if array.dtype.kind == "f" else np.int32)
            for name, array in file.items()
        }


def _mesh(part: str, vertices: np.ndarray) -> Mesh:
    return Mesh(vertices, *(_arrays()[f"{part}_{key}"] for key in ("faces", "bones", "weights")))


def random_rigs(rng: np.random.Generator) -> tuple[HandRig, BodyRig]:
    """One person: a blend of two stored shapes, with the hand resized and reproportioned."""
    arrays = _arrays()
    first, second = rng.integers(len(arrays["hand_joints"]), size=2)
    share = rng.uniform(-0.1, 0.5)

    def blend(name: str) -> np.ndarray:
        return arrays[name][first] * (1 - share) + arrays[name][second] * share

    stretch = rng.uniform(0.8, 1.24) * rng.normal(1, (0.045, 0.03, 0.07))
    joints = blend("hand_joints") * stretch
    frames = axes_along(np.diff(joints[DIGITS], axis=1), blend("hand_hinges"))
    build = rng.uniform((0.92, 0.92, 0.95), (1.12, 1.05, 1.25))
    return (
        HandRig(_mesh("hand", blend("hand_vertices") * stretch), joints, frames),
        BodyRig(_mesh("body", blend("body_vertices") * build), blend("body_pivots") * build),
    )


def individual(rng: np.random.Generator, rig: HandRig) -> HandRig:
    """A hand with fingers and a palm of its own: the stored shapes all have one family's."""
    rest, mesh = rig.joints[DIGITS], rig.mesh

    def factors(*deviations: float) -> np.ndarray:
        """(5, 3, 1), which vary by hand, by digit and by bone."""
        shapes = ((1, 1, 1), (5, 1, 1), (5, 3, 1))
        return np.exp(sum(rng.normal(0, d, s) for d, s in zip(deviations, shapes, strict=True)))

    length, girth = factors(0.04, 0.035, 0.05), factors(0.085, 0.035, 0.03)
    steps = np.concatenate([rng.normal(rest[:, :1], 0.0018), np.diff(rest, axis=1) * length], 1)
    digits = np.cumsum(steps, axis=1)
    sizes = np.concatenate([girth, length, girth * rng.normal(1, 0.05)], axis=2)
    linear = rig.frames * sizes[:, :, None] @ rig.frames.swapaxes(-1, -2)
    shifts = digits[:, :3] - (linear @ rest[:, :3, :, None])[..., 0]
    forearm = affine(np.diag(rng.normal(1, (0.07, 0, 0.08))), np.zeros(3))
    bones = np.concatenate([[forearm, np.eye(4)], affine(linear, shifts).reshape(15, 4, 4)])
    skin = np.einsum("vb,vbij->vij", mesh.weights, bones[mesh.bones])
    points = np.concatenate(
        [rig.joints[:1], digits.reshape(20, 3), apply(skin, mesh.vertices[:, None])[:, 0]]
    )
    # The palm is flat or cupped, and its heel is narrow or wide.
    across, along = (points[:, 0] - rig.joints[9, 0]) / 0.04, points[:, 1] / rig.joints[9, 1]
    points[:, 2] -= rng.normal(0.001, 0.003) * np.minimum(across**2, 1.5) * along.clip(0, 1)
    points[:, 0] *= 1 + rng.normal(0, 0.07) * np.exp(-(((along - 0.25) / 0.45) ** 2))
    frames = axes_along(np.diff(points[DIGITS], axis=1), rig.frames[..., 0])
    return HandRig(replace(mesh, vertices=points[21:]), points[:21], frames)
