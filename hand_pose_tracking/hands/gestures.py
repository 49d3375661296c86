"""Gestures, from the joints alone, and steady over time. Nothing is worked out until it is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hand_pose_tracking.core.skeleton import MEDIAPIPE, Skeleton
from hand_pose_tracking.hands.anatomy import extensions, pinch_and_grab

if TYPE_CHECKING:
    from hand_pose_tracking.hands.hand import Hand

GESTURES = (
    "fist",
    "open_palm",
    "pointing",
    "thumb_up",
    "thumb_down",
    "victory",
    "love",
    "ok",
    "none",
)
DEBOUNCE_SECONDS = 0.09
"""How long a new gesture must last before it is reported."""
HYSTERESIS = 0.07
"""By how much a reported gesture may miss its conditions."""
HISTORY_SECONDS = 0.4

# Of `anatomy.extensions`. A finger that only keeps out of the way need not be curled.
STRAIGHT, BENT, CURLED = 0.65, 0.55, 0.4
# The rest is in palm lengths.
THUMB_OUT, THUMB_BESIDE = 0.42, 0.03
"""The thumb's tip, sideways from the index knuckle."""
TOUCHING, APART = 0.42, 0.12
UPRIGHT = 0.6
"""The cosine between a raised thumb and the image's vertical."""


def margins(joints: np.ndarray) -> dict[str, float]:
    """By how much joints (21, 3) meet the weakest condition of each gesture."""
    points = joints.tolist()
    index, middle, ring, little = shares = extensions(points, MEDIAPIPE)
    palm = math.dist(points[0], points[9]) + 1e-9
    forward, across = (joints[9] - joints[0]) / palm, joints[5] - joints[17]
    across = across - forward * (across @ forward)
    thumb = float((joints[4] - joints[5]) @ across) / (math.hypot(*across) + 1e-9) / palm
    rise = (points[2][1] - points[4][1]) / (math.dist(points[2], points[4]) + 1e-9)
    gap = math.dist(points[4], points[8]) / palm
    fork = (math.dist(points[8], points[12]) - math.dist(points[5], points[9])) / palm
    closed, out = CURLED - max(shares), thumb - THUMB_OUT
    return {
        "fist": min(closed, -out, 0.5 - pinch_and_grab(joints, MEDIAPIPE)[0]),
        "open_palm": min(min(shares) - STRAIGHT, thumb - THUMB_BESIDE, gap - TOUCHING),
        "pointing": min(index - STRAIGHT, BENT - max(middle, ring, little)),
        "thumb_up": min(closed, out, rise - UPRIGHT),
        "thumb_down": min(closed, out, -rise - UPRIGHT),
        "victory": min(min(index, middle) - STRAIGHT, BENT - max(ring, little), fork - APART),
        "love": min(min(index, little) - STRAIGHT, BENT - max(middle, ring), out),
        "ok": min(TOUCHING - gap, STRAIGHT - index, min(middle, ring, little) - BENT),
    }


@dataclass
class Sample:
    """One frame of one hand."""

    stamp: float
    joints: np.ndarray
    skeleton: Skeleton
    state: tuple[str, str, float] | None = None
    """The gesture reported, the one seen, and since when that has been seen."""

    @cached_property
    def margins(self) -> dict[str, float]:
        order = self.skeleton.landmarks
        return margins(self.joints[order]) if order else {}

    def seen(self, reported: str) -> str:
        if self.margins.get(reported, -math.inf) > -HYSTERESIS:
            return reported
        return next((name for name, margin in self.margins.items() if margin > 0), "none")


def steady_gesture(history: Sequence[Sample]) -> str:
    """At the last sample. The first one of a track has nothing to wait for."""
    first = history[0]
    reported, candidate, since = first.state or (seen := first.seen("none"), seen, first.stamp)
    for sample in history:
        if sample.state is None:
            if (seen := sample.seen(reported)) != candidate:
                candidate, since = seen, sample.stamp
            if sample.stamp - since >= DEBOUNCE_SECONDS:
                reported = candidate
            sample.state = reported, candidate, since
        reported, candidate, since = sample.state
    return reported


class GestureHistory:
    """The last frames of one track."""

    def __init__(self) -> None:
        self._samples: tuple[Sample, ...] = ()

    def add(self, hand: "Hand", stamp: float) -> "Hand":
        """The hand, with a gesture that is steady."""
        recent = [s for s in self._samples if 0 <= stamp - s.stamp <= HISTORY_SECONDS]
        self._samples = (*recent, Sample(stamp, hand.joints.copy(), hand.skeleton))
        return replace(hand, history=self._samples)
