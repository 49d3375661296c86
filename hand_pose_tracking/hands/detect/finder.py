"""The first stage: finds hands in depth frames, follows them, and cuts a crop of each."""

import math
from dataclasses import dataclass, field
from itertools import combinations, count
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, Cube, HandCrop
from hand_pose_tracking.hands.detect.locator import SAME_HAND, Sighting, home_in
from hand_pose_tracking.hands.detect.search import Search
from hand_pose_tracking.hands.judge import Judge
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

SEARCH_EVERY = 6
"""Frames between searches of the whole image, while all known hands are in sight."""
KEEP_LOGIT = -0.5
CLEAR_LOGIT = 2.0
SURE_LOGIT = 5.0
"""Below this, a followed hand may be none, and gives way to a clearer one."""
MEMORY_SECONDS = 0.5
"""How long a hand that is out of sight keeps its id."""
FASTEST = 3.0
"""Metres a second."""
COAST_SECONDS, COAST_FRAMES = 0.025, 2
"""On a fast camera, hands that were where expected are not looked for again until after this."""
AS_EXPECTED = 0.01


@dataclass
class _Track:
    id: int
    sighting: Sighting
    centre: np.ndarray
    heading: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(3))
    right: float = 0.0
    unseen: float = 0.0
    """Seconds."""
    clear: float = 0.0
    """Seconds in clear sight. It is shown no longer than this while something covers it."""
    covered: bool = False
    predictable: bool = False
    age: int = 0

    def expected(self, interval: float) -> np.ndarray:
        return self.centre + self.velocity * min(self.unseen + interval, 0.1)

    def see(self, sighting: Sighting, interval: float) -> None:
        miss = math.dist(self.expected(interval), sighting.centre)
        self.predictable = self.age > 0 and miss < AS_EXPECTED and sighting.presence > 0
        self.clear += interval * (sighting.presence > CLEAR_LOGIT)
        measured = (sighting.centre - self.centre) / max(self.unseen + interval, 0.02)
        self.velocity = 0.45 * self.velocity + 0.4 * measured
        self.heading = 0.35 * self.heading + 0.65 * sighting.heading
        self.right += 0.2 * (sighting.right - self.right)
        self.sighting, self.centre, self.unseen, self.covered = sighting, sighting.centre, 0, False


class HandFinder:
    def __init__(
        self,
        model: str | Path = "dense_rnn",
        *,
        device: str = "cpu",
        threads: int = 1,
        max_hands: int = 2,
        min_presence: float = 0.95,
        detector: str | Path = "hand_detector",
        locator: str | Path = "hand_locator",
    ) -> None:
        self.max_hands, self.min_presence = max_hands, min_presence
        detect = load(open_weights(detector), device, threads)
        self._locate = load(open_weights(locator), device, threads)
        self._search = Search(detect, self._locate, Judge(device, threads))
        self.reset()

    def reset(self) -> None:
        self._clock, self._ids = FrameClock(), count()
        self._tracks: list[_Track] = []
        self.too_far: str | None = None
        """A message, while a hand is in view beyond the range."""
        self._since_search = 0
        self._coasted: list[float] = []
        self._search.reset()

    def update(
        self, depth: DepthImage, stamp: float, colour: ColourImage | None = None
    ) -> list[HandCrop]:
        interval = self._clock.tick(stamp)
        if interval is None:
            self._tracks, self._coasted, interval = [], [], 0.0
            self._search.reset()
        self._coasted.append(interval)
        interval = sum(self._coasted)
        soon = interval < COAST_SECONDS and len(self._coasted) <= COAST_FRAMES
        if soon and self._tracks and all(t.predictable and not t.unseen for t in self._tracks):
            return [self._crop(depth, t, interval) for t in self._tracks[: self.max_hands]]
        self._coasted.clear()
        seen = self._follow(depth, interval)
        self._since_search += 1
        due = not seen or len(seen) < len(self._tracks) or self._since_search >= SEARCH_EVERY
        weakest = min((sighting.presence for sighting in seen.values()), default=0)
        if due and (len(seen) < self.max_hands or weakest < SURE_LOGIT):
            self._since_search = 0
            known, tries = list(seen.values()), self.max_hands + 2
            found = self._search.hands(depth, stamp, known, self._entry_logit(), tries)
            self._admit(found, seen, interval)
        for track in self._tracks:
            if track.id in seen:
                track.see(seen[track.id], interval)
            else:
                track.unseen += interval
        self._tracks = [track for track in self._tracks if track.unseen < MEMORY_SECONDS]
        shown = sorted(
            (t for t in self._tracks if t.id in seen or t.covered), key=lambda t: t.unseen
        )
        return [self._crop(depth, track) for track in shown[: self.max_hands]]

    def _follow(self, depth: DepthImage, interval: float) -> dict[int, Sighting]:
        """Where the known hands are now, by id."""
        seen, tracks = {}, {track.id: track for track in self._tracks}
        for track in self._tracks:
            expected = track.expected(interval)
            sighting = home_in(self._locate, depth, expected, track.heading)
            if sighting.presence > (self._entry_logit() if track.unseen else KEEP_LOGIT):
                seen[track.id] = sighting
            else:
                track.covered = sighting.covered and track.unseen + interval < track.clear
        for first, second in combinations(list(seen), 2):
            both = first in seen and second in seen
            if both and math.dist(seen[first].centre, seen[second].centre) < SAME_HAND:
                del seen[max(second, first, key=lambda n: _mismatch(tracks[n], seen[n], interval))]
        return seen

    def _admit(self, found: list[Sighting], seen: dict[int, Sighting], interval: float) -> None:
        """Gives each new sighting to the lost track that it fits, or else to a new one."""
        for sighting in found:
            if len(seen) >= self.max_hands:
                weakest = min(seen, key=lambda id_: seen[id_].presence)
                if sighting.presence < max(seen[weakest].presence + 2, SURE_LOGIT):
                    break
                del seen[weakest]
                self._tracks = [track for track in self._tracks if track.id != weakest]
            lost = [
                (mismatch, track)
                for track in self._tracks
                if track.id not in seen
                and (mismatch := _mismatch(track, sighting, interval))
                < min(0.15 + FASTEST * (track.unseen + interval), 0.4)
            ]
            if lost:
                track = min(lost, key=lambda pair: pair[0])[1]
                track.heading = sighting.heading
            else:
                track = _Track(next(self._ids), sighting, sighting.centre, sighting.heading)
                self._tracks.append(track)
            seen[track.id] = sighting

    def _entry_logit(self) -> float:
        return math.log((self.min_presence + 1e-9) / (1 - self.min_presence + 1e-9))

    @staticmethod
    def _crop(depth: DepthImage, track: _Track, ahead: float = 0.0) -> HandCrop:
        cube = Cube.around(track.expected(ahead), track.heading, CROP_METRES)
        presence = track.sighting.presence
        right = 0.0 if track.unseen or ahead else track.sighting.right
        track.age += 1
        return HandCrop(
            track.id, track.age - 1, presence, right, cube, cube.crop(depth, CROP_PIXELS)
        )


def _mismatch(track: _Track, sighting: Sighting, interval: float) -> float:
    """Metres between expectation and sighting, and more if they are of different sides."""
    other_side = -math.tanh(track.right / 2) * math.tanh(sighting.right / 2)
    return math.dist(track.expected(interval), sighting.centre) + 0.15 * max(other_side, 0)
