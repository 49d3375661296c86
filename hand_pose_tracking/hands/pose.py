"""The pose network: from a crop and a state to joints, their errors, presence and side."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import SKELETONS
from hand_pose_tracking.hands.crop import MIRRORED, HandCrop, crop_geometry
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import Weights, open_weights

_MIRRORED_KEYPOINTS = np.array([-1, 1, 1, 1], np.float32)


class Pose(NamedTuple):
    right: bool
    """The side as which the crop was read."""
    joints: np.ndarray
    errors: np.ndarray
    """Expected, in metres."""
    state: np.ndarray
    presence: float | None
    side: float | None
    """This frame's logits of a hand and of a right one, from a network that has learned them."""


def logit(probability: float) -> float:
    return math.log((probability + 1e-9) / (1 - probability + 1e-9))


def open_pose_weights(model: str | Path) -> Weights:
    weights = open_weights(model)
    if weights.skeleton not in SKELETONS:
        raise InputError(f"{model} is not a hand model. Try dense_rnn.")
    return weights


def outputs_of(weights: Weights) -> tuple[bool, bool]:
    """Whether the network has learned side, and presence. Release 0.2 called the first `judges`."""
    facts = weights.preprocessing
    return bool(facts.get("side", facts.get("judges"))), bool(facts.get("presence"))


class PoseNetwork:
    def __init__(self, model: str | Path, device: str, threads: int) -> None:
        self.weights = weights = open_pose_weights(model)
        self.skeleton = SKELETONS[str(weights.skeleton)]
        self.run = load(weights, device, threads)
        self._geometry, (self._side, self._presence) = crop_geometry(weights), outputs_of(weights)
        self._keypoints = bool(weights.options.get("keypoints"))

    def inputs(self, requests: Sequence[tuple[HandCrop, bool, Pose | None]]) -> list[np.ndarray]:
        """The network knows right hands, so left ones go in mirrored."""
        (pixels, metres), joints = self._geometry, len(self.skeleton.joints)
        shapes = (
            (1, pixels, pixels),
            (joints, 3),
            (1,),
            (self.weights.preprocessing["state_size"],),
            (21, 4),
        )
        arrays = [np.zeros((len(requests), *shape), np.float32) for shape in shapes]
        crops, previous, known, state, keypoints = arrays
        for row, (crop, right, last) in enumerate(requests):
            if len(crop.pixels) != pixels or abs(crop.cube.edge - metres) > 1e-6:
                raise InputError(
                    f"The model takes crops of {pixels} pixels and {metres} m, not of "
                    f"{len(crop.pixels)} and {crop.cube.edge}. Give both nodes the same model."
                )
            crops[row, 0] = crop.pixels if right else crop.pixels[:, ::-1]
            if crop.keypoints is not None:
                keypoints[row] = crop.keypoints if right else crop.keypoints * _MIRRORED_KEYPOINTS
            if last:
                previous[row] = crop.cube.to_cube(last.joints) * (1 if right else MIRRORED)
                known[row], state[row] = 1, last.state
        return arrays[: 4 + self._keypoints]

    def __call__(self, requests: Sequence[tuple[HandCrop, bool, Pose | None]]) -> list[Pose]:
        """One batch of crops, each with the side to read it as and the hand's last pose."""
        if not requests:
            return []
        joints, errors, sides, states, *presence = self.run(*self.inputs(requests))
        return [
            Pose(
                right,
                crop.cube.to_camera(joints[row] if right else joints[row] * MIRRORED),
                errors[row] * (crop.cube.edge / 2),
                states[row],
                float(presence[0][row]) if self._presence else None,
                float(sides[row]) * (1 if right else -1) if self._side else None,
            )
            for row, (crop, right, _) in enumerate(requests)
        ]
