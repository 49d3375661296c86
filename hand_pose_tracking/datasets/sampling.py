"""Random frames and clips for training: from the cache, or rendered as they are needed."""

from copy import copy
from itertools import islice, pairwise

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.datasets.sources import GENERATORS, cache_of
from hand_pose_tracking.synthetic.generate import CLIP_FRAMES

HELD_OUT = 0.1
ENDLESS_EPOCH = 100_000


class Sampler:
    """Draws runs of `length` consecutive frames. A rendered set without `frames` never repeats."""

    def __init__(self, source: Source, length: int = 1, *, close: bool = False) -> None:
        self._source, self._length = source, length
        self._cache, self._starts = None, np.arange(ENDLESS_EPOCH)
        if source.frames or source.name not in GENERATORS:
            self._cache = cache_of(source, close=close)
            edges = [0, *np.flatnonzero(np.diff(self._cache.clips)) + 1, len(self._cache)]
            starts = [range(a, b - length + 1, length) for a, b in pairwise(edges)]
            self._starts = np.concatenate(starts).astype(int)
        elif length > (CLIP_FRAMES if source.name == "rendered_clips" else 1):
            self._starts = self._starts[:0]
        if not len(self):
            raise InputError(
                f"The data has no run of {length} frames. Use clips, or lower task.length."
            )

    def __len__(self) -> int:
        return len(self._starts)

    def hold_out(self) -> "Sampler | None":
        """Gives up its last runs. Random ones would be nearly the same as their neighbours."""
        if len(self) < 2:
            return None
        held, first = copy(self), len(self) - max(round(HELD_OUT * len(self)), 1)
        self._starts, held._starts = self._starts[:first], self._starts[first:]
        return held

    def runs(self, rng: np.random.Generator, count: int) -> list[list[LabelledFrame]]:
        if self._cache:
            frame, starts = self._cache.frame, rng.choice(self._starts, count)
            return [[frame(start + t) for t in range(self._length)] for start in starts]
        frames = GENERATORS[self._source.name](int(rng.integers(2**32, 2**62)))
        step = CLIP_FRAMES if self._length > 1 else 1
        return [list(islice(frames, step))[: self._length] for _ in range(count)]

    def frames(self, rng: np.random.Generator, count: int) -> list[LabelledFrame]:
        return [run[0] for run in self.runs(rng, count)]
