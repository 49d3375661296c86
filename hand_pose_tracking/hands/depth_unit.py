"""Whether a live camera that shows no hands counts depth in a finer unit than millimetres."""

from collections.abc import Sequence

from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.tracker import HandTracker

HITS = 3
"""Tries in a row that must show a hand. Shrunk, a head or a chair passes for one now and then."""


class UnitProbe:
    """Tries one unit at a time, so that a try takes no longer than a frame does."""

    def __init__(self, tracker: HandTracker, units: Sequence[float]) -> None:
        self._tracker, self._units = tracker, units
        self._turn = self._hits = 0

    def try_on(self, depth: DepthImage) -> bool:
        """Whether a finer unit has shown hands. Its neighbours would too, so it is not named."""
        unit = self._units[self._turn % len(self._units)]
        self._tracker.reset()
        if self._tracker.update(depth.pixels, depth.camera, 0, unit=unit):
            self._hits += 1
        else:
            self._turn, self._hits = self._turn + 1, 0
        return self._hits >= HITS
