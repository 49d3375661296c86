"""From a crop around a torso to its person's joints, and the torsos that are seen in it."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.body.crop import CROP_TORSOS, Torso, moved, spot
from hand_pose_tracking.body.maps import joints_in, necks_in, unmirrored
from hand_pose_tracking.body.motion import CHANNELS, MotionSettings, motion_feature
from hand_pose_tracking.body.view import View
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import UPPER_BODY, WRISTS
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import Weights, open_weights

FAINTEST_NECK = 0.05
BEYOND_THE_IMAGE = 0.03
"""Torso heights. A joint that is placed farther outside is not in view, whatever its map says."""
WRIST_MARGIN = 0.15
"""Torso heights from an edge, within which a wrist may be just where its arm leaves the image."""
ONE_HAND = 0.4
"""Torso heights. Of two wrists this close, the less sure may be the other's hand seen twice."""

Peak = tuple[float, Torso]
"""A torso's probability, and the torso."""


def motion_of(weights: Weights) -> MotionSettings:
    if weights.skeleton != UPPER_BODY.name:
        raise InputError(f"{weights.path.name} is not a body model. Try modeep_fast.")
    return MotionSettings(**weights.preprocessing["motion"])


@dataclass(frozen=True)
class Pose:
    pixels: np.ndarray
    confidence: np.ndarray
    peaks: list[Peak]

    def nearest(self, torso: Torso) -> Peak:
        """The peak that is most likely this torso."""
        return max(self.peaks, key=lambda peak: peak[0] - torso.apart(peak[1]), default=(0, torso))


class BodyModel:
    def __init__(self, model: str | Path, device: str, threads: int) -> None:
        weights = open_weights(model)
        self.motion = motion_of(weights)
        self.finds_people = weights.network == "modeep_fast"
        self._pixels: int = weights.preprocessing["crop_pixels"]
        self._network = load(weights, device, threads)

    def view(self, rgb: np.ndarray, motion: np.ndarray | None, rotation: int = 0) -> View:
        """A `motion` of None stands for a still scene."""
        if motion is None:
            return View(rgb, np.zeros((2, 2, CHANNELS[self.motion.feature]), np.float32), rotation)
        if motion.shape[2:] != (2 if self.motion.uses_flow else 3,):
            raise InputError("The motion is of another kind than the model's. Use one body model.")
        return View(rgb, motion_feature(self.motion.feature, rgb, motion), rotation)

    def pose(self, view: View, torso: Torso, *, twice: bool = False) -> Pose:
        """With `twice`, the maps are the mean of the crop's and its mirror image's."""
        transform, focus = torso.to_crop(self._pixels), spot(self._pixels)
        size = (self._pixels, self._pixels)
        maps = self.maps(view, transform, size, focus)
        if twice and self.finds_people:
            mirror = transform * [[-1], [1]] + [[0, 0, self._pixels - 1], [0, 0, 0]]
            maps = (maps + unmirrored(self.maps(view, mirror, size, focus))) / 2
        pixels, confidence = joints_in(maps, self._pixels / maps.shape[3])
        pixels = moved(cv2.invertAffineTransform(transform), pixels)
        inside = view.inside(pixels) / torso.size
        confidence *= inside > -BEYOND_THE_IMAGE
        confidence[WRISTS] *= np.clip(inside[WRISTS] / WRIST_MARGIN, 0, 1)
        if math.dist(*pixels[WRISTS]) < ONE_HAND * torso.size:
            confidence[WRISTS] *= (confidence[WRISTS] / (confidence[WRISTS].max() + 1e-6)) ** 2
        peaks = self.peaks(maps, transform, FAINTEST_NECK) if self.finds_people else []
        return Pose(pixels, confidence, peaks)

    def maps(
        self, view: View, transform: np.ndarray, size: tuple[int, int], focus: np.ndarray | None
    ) -> np.ndarray:
        return self._network(view.planes(transform, size, focus)[None])[0][0]

    def peaks(self, maps: np.ndarray, transform: np.ndarray, least: float) -> list[Peak]:
        back = cv2.invertAffineTransform(transform)
        usual = back[0, 0] * self._pixels / CROP_TORSOS
        return [
            (probability, Torso(moved(back, neck), usual * size))
            for probability, neck, size in necks_in(maps, 8, least)
        ]
