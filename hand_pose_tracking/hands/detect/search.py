"""Finds hands anywhere in a frame: the detector proposes, the locator and the judge decide."""

import math

import numpy as np

from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, UP, Cube
from hand_pose_tracking.hands.detect.locator import SAME_HAND, Sighting, home_in
from hand_pose_tracking.hands.detect.thumbnail import APART, Thumbnail
from hand_pose_tracking.hands.judge import FIT_WEIGHT, Judge
from hand_pose_tracking.inference.runner import Runner

DETECTOR_LOGIT = -2.2
DOUBTFUL = (-3.5, 4.0)
"""The judge is asked where the locator's logit lies between these, counted from the threshold."""
NEUTRAL_FIT = -0.75
"""A fit that speaks neither for a hand nor against. The second stage is stricter."""
CLEARLY_NOT = -4.0
"""A place that falls this far short of the threshold is left alone for a while."""
DISMISSED_SECONDS, DISMISSED_METRES = 0.5, 0.04


class Search:
    def __init__(self, detect: Runner, locate: Runner, judge: Judge) -> None:
        self._detect, self._locate, self._judge = detect, locate, judge
        self.reset()

    def reset(self) -> None:
        self._dismissed: list[tuple[float, list[float]]] = []

    def hands(
        self, depth: DepthImage, stamp: float, known: list[Sighting], threshold: float, tries: int
    ) -> list[Sighting]:
        """Hands other than the known ones, the most certain first. `threshold` is a logit."""
        self._dismissed = [each for each in self._dismissed if stamp - each[0] < DISMISSED_SECONDS]
        view, found = Thumbnail.of(depth), list(known)
        logits = self._detect(view.channels()[None])[0][0, 0]
        for place in view.places(logits, DETECTOR_LOGIT, tries):
            taken = any(math.dist(place, hand.centre) < 0.7 * APART for hand in found)
            if taken or any(math.dist(place, p) < DISMISSED_METRES for _, p in self._dismissed):
                continue
            sighting = home_in(self._locate, depth, place, UP, least=2)
            if all(math.dist(sighting.centre, hand.centre) > 1.5 * SAME_HAND for hand in found):
                margin = self._margin(depth, sighting, threshold)
                if margin > 0:
                    found.append(sighting)
                elif margin < CLEARLY_NOT:
                    self._dismissed.append((stamp, place.tolist()))
        return sorted(found[len(known) :], key=lambda sighting: -sighting.presence)

    def _margin(self, depth: DepthImage, sighting: Sighting, threshold: float) -> float:
        """To the locator's coarse eye, a fist or a flat hand looks much like clutter."""
        margin = sighting.presence - threshold
        if not DOUBTFUL[0] < margin < DOUBTFUL[1]:
            return margin
        crop = Cube.around(sighting.centre, sighting.heading, CROP_METRES).crop(depth, CROP_PIXELS)
        fits, _ = self._judge(np.array([crop, crop[:, ::-1]])[:, None])
        return margin + FIT_WEIGHT * (max(fits) - NEUTRAL_FIT)
