"""What `track` says when it is done: its counts, and why it may have found less than is there."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import SHOULDERS
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.recordings.results import Result

FINER_UNITS = (0.00025, 0.0002, 0.000125, 0.0001)
"""Metres per count of RealSense's L515, TUM's data, the SR300 and the D405."""
SAMPLES = 8
BROADEST_SHOULDERS = 0.8


def _plausible(body: Body) -> bool:
    return body.joints is not None and math.dist(*body.joints[SHOULDERS]) < BROADEST_SHOULDERS


class Summary:
    def __init__(self, hands: HandTracker | None, *, expects_colour: bool) -> None:
        self.counts = Counter[str]()
        self._tracker, self._expects_colour = hands, expects_colour
        self._too_far: str | None = None
        self._samples: list[DepthImage] = []
        self._stride = 1

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            frame, counts = result.frame, self.counts
            counts.update(frames=1, hands=int(bool(result.hands)), bodies=int(bool(result.bodies)))
            if frame.depth and frame.rgb is not None:
                counts.update(paired=1, related=int(bool(counts["related"] or frame.colour)))
                for body in (result.bodies or ()) if frame.colour else ():
                    counts["sized" if _plausible(body) else "unsized"] += 1
            if self._tracker and frame.depth and result.hands is not None:
                if too_far := self._tracker.finder.too_far:
                    self._too_far, counts["too far"] = too_far, counts["too far"] + 1
                self._sample(frame.depth)
            yield result

    def remarks(self) -> Iterator[str]:
        counts = self.counts
        if self._expects_colour and not counts["related"]:
            cause = (
                "That needs aligned depth, or colour's calibration and extrinsics (/tf_static)"
                if counts["paired"]
                else "No two of their images have stamps close enough to pair"
            )
            yield f"Depth and colour were not used together. {cause}."
        if counts["unsized"] > counts["sized"]:
            yield "The depth gives most bodies no size that a person has. Check --depth-unit."
        if self._too_far:
            yield f"In {counts['too far']} frames: {self._too_far}"
        if self._tracker and self._samples and 10 * counts["hands"] < counts["depths"]:
            if unit := self._better_unit(self._tracker):
                yield (
                    f"There seem to be hands if a depth count is about {1000 * unit:g} mm, not 1. "
                    "That is a rough guess, and a wrong unit scales every joint. Look up the "
                    f"camera's, and give it as in --depth-unit {unit:g}"
                )
            elif not counts["hands"]:
                last = self._samples[-1]
                yield "No hand was found. " + (
                    last.complaint()
                    or f"Depth starts at {last.nearest():.2f} m. If not, set --depth-unit."
                )

    def _sample(self, depth: DepthImage) -> None:
        """Keeps a few, spread evenly over a recording of any length."""
        if self.counts["depths"] % self._stride == 0:
            self._samples.append(depth)
            if len(self._samples) > SAMPLES:
                self._samples, self._stride = self._samples[::2], 2 * self._stride
        self.counts["depths"] += 1

    def _better_unit(self, tracker: HandTracker) -> float | None:
        if any(depth.unit != 0.001 for depth in self._samples):
            return None

        def confidence(depth: DepthImage, unit: float) -> float:
            tracker.reset()
            hands = tracker.update(depth.pixels, depth.camera, 0, unit=unit)
            return hands[0].confidence if hands else 0.0

        means = {u: np.mean([confidence(d, u) for d in self._samples]) for u in FINER_UNITS}
        best = max(means, key=means.__getitem__)
        return best if means[best] > 0.25 else None
