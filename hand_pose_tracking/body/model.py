"""Body weights, asked about one person or about a whole frame."""

import math
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.body.maps import joints_in, necks_in
from hand_pose_tracking.body.motion import CHANNELS, MotionSettings, motion_feature
from hand_pose_tracking.body.view import CROP_TORSOS, Torso, moved, planes, spot
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import UPPER_BODY
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import Weights, open_weights

FAINTEST_NECK = 0.05
LONGEST_SEARCH = 1024
EDGE, REACH = 32, 15
"""In a crop's pixels: the network's coarsest stride, and a quarter of a torso."""


def motion_of(weights: Weights) -> MotionSettings:
    if weights.skeleton != UPPER_BODY.name:
        raise InputError(f"{weights.path.name} is not a body model. Try modeep_fast.")
    return MotionSettings(**weights.preprocessing["motion"])


class BodyModel:
    def __init__(self, model: str | Path, device: str, threads: int) -> None:
        weights = open_weights(model)
        self.motion = motion_of(weights)
        self.finds_people = weights.network == "modeep_fast"
        self._pixels: int = weights.preprocessing["crop_pixels"]
        self._network = load(weights, device, threads)

    def feature(self, rgb: np.ndarray, motion: np.ndarray | None) -> np.ndarray:
        """The network's motion input. None stands for a still scene."""
        if motion is None:
            return np.zeros((2, 2, CHANNELS[self.motion.feature]), np.float32)
        if motion.shape[2:] != (2 if self.motion.uses_flow else 3,):
            raise InputError("The motion is of another kind than the model's. Use one body model.")
        return motion_feature(self.motion.feature, rgb, motion)

    def look(
        self, rgb: np.ndarray, feature: np.ndarray, torso: Torso, last: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, list[tuple[float, Torso]]]:
        """The pixels and confidences of this person's joints, and the torsos near by.

        Given the `last` frame's pixels, it leaves out the crop's sides if no arm is near them.
        """
        transform, focus = torso.to_crop(self._pixels), spot(self._pixels)
        if last is not None:
            widest = np.abs(moved(transform, last)[:, 0] - self._pixels / 2).max()
            if widest < self._pixels / 2 - EDGE - REACH:
                transform[0, 2] -= EDGE
                focus = focus[:, EDGE:-EDGE]
        inputs = planes(rgb, feature, transform, (focus.shape[1], focus.shape[0]), focus=focus)
        maps = self._network(inputs[None])[0][0]
        pixels, confidence = joints_in(maps, len(focus) / maps.shape[2])
        back = cv2.invertAffineTransform(transform)
        torsos = self._torsos(maps, back, FAINTEST_NECK) if self.finds_people else []
        return moved(back, pixels), confidence, torsos

    def search(
        self, rgb: np.ndarray, feature: np.ndarray, level: int, least: float
    ) -> list[tuple[float, Torso]]:
        """Probabilities and torsos, in the frame shrunk to the area of `level` rows at 4:3."""
        height, width = rgb.shape[:2]
        scale = min(level / math.sqrt(0.75 * height * width), LONGEST_SEARCH / max(height, width))
        across, down = (32 * math.ceil(side * scale / 32 - 1e-6) for side in (width, height))
        shift = (np.array([across, down]) - scale * np.array([width, height]) + scale - 1) / 2
        transform = np.column_stack([scale * np.eye(2), shift])
        inputs = planes(rgb, feature, transform, (across, down), focus=None)
        maps = self._network(inputs[None])[0][0]
        return self._torsos(maps, cv2.invertAffineTransform(transform), least)

    def _torsos(
        self, maps: np.ndarray, back: np.ndarray, least: float
    ) -> list[tuple[float, Torso]]:
        usual = back[0, 0] * self._pixels / CROP_TORSOS
        return [
            (p, Torso(moved(back, neck), usual * size))
            for p, neck, size in necks_in(maps, 8, least)
        ]
