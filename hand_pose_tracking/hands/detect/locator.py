"""Asks the locator network about places in a depth image."""

import math
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import Cube, crop_geometry
from hand_pose_tracking.hands.detect.detection import HOPELESS, Detection
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

SETTLED = 0.03
"""A hand this near to where the locator looked needs no second look."""
NEAREST = 0.1


class Locator:
    def __init__(self, model: str | Path, device: str = "cpu", threads: int = 1) -> None:
        weights = open_weights(model, "hand_locator")
        self._network = load(weights, device, threads)
        self._pixels, self._metres = crop_geometry(weights)

    def look(self, depth: DepthImage, place: np.ndarray, up: np.ndarray) -> Detection:
        cube = Cube.around(place, up, self._metres)
        output = self._network(cube.crop(depth, self._pixels)[None, None])[0]
        centre = cube.to_camera(output[:, 2:5])[0]
        centre[2] = max(centre[2], NEAREST)
        presence, right = output[0, :2].tolist()
        return Detection(presence, right, centre, cube.rotation @ output[0, 5:8])

    def home_in(
        self, depth: DepthImage, place: np.ndarray, up: np.ndarray, least: int = 1
    ) -> Detection:
        """Looks at a place, then at where the hand seems to be, until the two agree."""
        presence = []
        for looks in range(1, least + 2):
            seen = self.look(depth, place, up)
            presence.append(seen.presence)
            settled = looks >= least and math.dist(place.tolist(), seen.centre.tolist()) < SETTLED
            if settled or max(presence) < HOPELESS:
                break
            place, up = seen.centre, seen.heading
        # A fist is much like the end of any stick, and single looks at it differ widely.
        return seen._replace(presence=(max(presence) + seen.presence) / 2)
