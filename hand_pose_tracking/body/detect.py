"""From a frame to the torsos that may be in it."""

import math

import numpy as np

from hand_pose_tracking.body.pose import BodyModel, Peak
from hand_pose_tracking.body.view import View

LEVELS = (96, 160, 288)
"""Heights, at 4:3, to which a frame is shrunk for finding near, middling and far people."""
LONGEST_SIDE = 1024
SEARCH_SECONDS = 0.33
"""Between searches while somebody is followed."""
LEAST_PROBABILITY = 0.2


class BodyDetector:
    """Searches a first frame at every level, and later ones at one level in turn."""

    def __init__(self, model: BodyModel) -> None:
        self._model = model
        self.reset()

    def reset(self) -> None:
        self._searches, self._waited = 0, 0.0

    def candidates(self, view: View, interval: float, *, following: bool) -> list[Peak]:
        """The likeliest first."""
        self._waited += interval
        if self._searches and following and self._waited < SEARCH_SECONDS:
            return []
        levels = [LEVELS[self._searches % len(LEVELS)]] if self._searches else LEVELS
        self._searches, self._waited = self._searches + 1, 0.0
        peaks = [peak for level in levels for peak in self._search(view, level)]
        return sorted(peaks, key=lambda peak: -peak[0])

    def _search(self, view: View, level: int) -> list[Peak]:
        scale = min(level / math.sqrt(0.75 * view.size.prod()), LONGEST_SIDE / view.size.max())
        across, down = (32 * math.ceil(side * scale / 32 - 1e-6) for side in view.size)
        shift = (np.array([across, down]) - scale * view.size + scale - 1) / 2
        transform = np.column_stack([scale * np.eye(2), shift])
        maps = self._model.maps(view, transform, (across, down), None)
        return self._model.peaks(maps, transform, LEAST_PROBABILITY)
