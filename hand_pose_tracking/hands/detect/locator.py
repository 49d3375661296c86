"""Asks the locator network about places in a frame."""

import math
from dataclasses import dataclass

import numpy as np

from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import LOOK_METRES, LOOK_PIXELS, Cube
from hand_pose_tracking.inference.runner import Runner

HOPELESS = -3.0
"""Below this logit of presence, a second look never finds a hand."""
SETTLED = 0.03
"""A hand this near to where the locator looked needs no second look."""
SAME_HAND = 0.055
"""Two centres this near, in metres, are one hand."""
NEAREST = 0.1


@dataclass(frozen=True)
class Sighting:
    presence: float
    """Logit."""
    right: float
    """Logit."""
    centre: np.ndarray
    heading: np.ndarray
    crop: np.ndarray

    @property
    def covered(self) -> bool:
        """Whether something stands in front of the place."""
        third = LOOK_PIXELS // 3
        return bool((self.crop[third:-third, third:-third] < -0.35).mean() > 0.15)


def look(locate: Runner, depth: DepthImage, place: np.ndarray, up: np.ndarray) -> Sighting:
    cube = Cube.around(place, up, LOOK_METRES)
    crop = cube.crop(depth, LOOK_PIXELS)
    output = locate(crop[None, None])[0]
    centre = cube.to_camera(output[:, 2:5])[0]
    centre[2] = max(centre[2], NEAREST)
    presence, right = output[0, :2].tolist()
    return Sighting(presence, right, centre, cube.rotation @ output[0, 5:], crop)


def home_in(
    locate: Runner, depth: DepthImage, place: np.ndarray, up: np.ndarray, least: int = 1
) -> Sighting:
    """Looks at a place, then at where the hand seems to be, until the two agree."""
    for looks in range(1, least + 2):
        sighting = look(locate, depth, place, up)
        settled = looks >= least and math.dist(place.tolist(), sighting.centre.tolist()) < SETTLED
        if settled or sighting.presence < HOPELESS:
            break
        place, up = sighting.centre, sighting.heading
    return sighting
