"""Finds hands anywhere in a depth image: the detector proposes, and the locator decides."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import UP
from hand_pose_tracking.hands.detect.detection import HOPELESS, Detection
from hand_pose_tracking.hands.detect.locator import Locator
from hand_pose_tracking.hands.detect.thumbnail import APART, Thumbnail
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

DETECTOR_LOGIT = -2.2
DISMISSED_SECONDS, DISMISSED_METRES = 0.5, 0.04
"""A place that is clearly no hand is left alone for a while."""


class Detector:
    def __init__(self, model: str | Path, device: str = "cpu", threads: int = 1) -> None:
        weights = open_weights(model, "hand_detector")
        self._network, self._focal = load(weights, device, threads), weights.preprocessing["focal"]

    def places(self, depth: DepthImage, most: int, least: float) -> list[np.ndarray]:
        """Points on surfaces that may be hands, with a logit over `least`, best first."""
        view = Thumbnail.of(depth, self._focal)
        return view.places(self._network(view.channels()[None])[0][0, 0], least, most)


class DepthSearch:
    def __init__(self, detector: Detector, locator: Locator) -> None:
        self._detector, self._locator = detector, locator
        self.reset()

    def reset(self) -> None:
        self._dismissed: list[tuple[float, np.ndarray]] = []

    def hands(
        self, depth: DepthImage, now: float, known: list[Detection], tries: int
    ) -> Iterator[Detection]:
        """What may be hands, away from the known ones."""
        self._dismissed = [each for each in self._dismissed if now - each[0] < DISMISSED_SECONDS]
        for place in self._detector.places(depth, tries, DETECTOR_LOGIT):
            taken = any(math.dist(place, hand.centre) < 0.7 * APART for hand in known)
            if taken or any(math.dist(place, p) < DISMISSED_METRES for _, p in self._dismissed):
                continue
            seen = self._locator.home_in(depth, place, UP, least=2)
            if seen.presence > HOPELESS:
                yield seen
            else:
                self._dismissed.append((now, place))
