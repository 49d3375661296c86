"""Finds hands anywhere in a colour image: its detector proposes, the keypoint network decides."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage, shrink
from hand_pose_tracking.hands.detect.detection import Detection
from hand_pose_tracking.hands.detect.keypoints import ColourLocator
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

STRIDE = 8
DETECTOR_LOGIT = -1.5
WHOLE = (0.0, 0.0, 1.0)
QUARTERS = [(left, top, 0.56) for top in (0, 0.44) for left in (0, 0.44)]
"""Left, top and size, as shares of the image. In them, far hands are large enough to find."""
TAKEN = 0.07
"""Metres, across the view, within which a proposal is a known hand."""


class ColourSearch:
    def __init__(
        self, model: str | Path, locator: ColourLocator, device: str, threads: int
    ) -> None:
        weights = open_weights(model, "hand_color_detector")
        self._network, self._locator = load(weights, device, threads), locator
        self._size = weights.preprocessing["width"], weights.preprocessing["height"]

    def hands(
        self,
        depth: DepthImage,
        colour: ColourImage,
        known: list[Detection],
        tries: int,
        part: tuple[float, float, float],
    ) -> Iterator[Detection]:
        """What may be hands in a part of the image, away from the known ones."""
        camera, rotation, shift = colour.camera, colour.from_depth[:3, :3], colour.from_depth[:3, 3]
        for pixel, direction, per_metre in self._proposals(colour.pixels, part, tries):
            if all(math.dist(pixel, colour.project(h.centre)) > TAKEN * per_metre for h in known):
                place = camera.unproject(np.append(pixel, camera.fx / per_metre))
                # The lens is taken for a pinhole, and once corrected.
                place[:2] += (pixel - camera.project(place)) / per_metre
                up = np.append(direction, 0) @ rotation
                yield self._locator.home_in(depth, colour, (place - shift) @ rotation, up, 1, 2)

    def _proposals(
        self, rgb: np.ndarray, part: tuple[float, float, float], most: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        """Centre, direction of the fingers and pixels to a metre; the best first."""
        left, top = (int(share * side) for share, side in zip(part, rgb.shape[1::-1], strict=False))
        rgb = rgb[top:, left:][: math.ceil(part[2] * len(rgb)), : math.ceil(part[2] * rgb.shape[1])]
        factor = min(np.divide(self._size, rgb.shape[1::-1]))
        width, height = (max(round(side * factor), 1) for side in rgb.shape[1::-1])
        image = np.zeros((1, 3, *self._size[::-1]), np.float32)
        image[0, :, :height, :width] = shrink(rgb, (width, height)).transpose(2, 0, 1)
        maps = self._network(image)[0][0]
        peaks = (maps[0] > DETECTOR_LOGIT) & (maps[0] >= cv2.dilate(maps[0], np.ones((3, 3))))
        for row, column in np.argwhere(peaks)[np.argsort(-maps[0][peaks])][:most]:
            cell = maps[:, row, column].astype(float)
            pixel = (cell[1:3] + (column, row) + 0.5) * STRIDE / factor + (left, top) - 0.5
            yield pixel, cell[3:5], math.exp(min(cell[5], 4)) * 10 * STRIDE / factor
