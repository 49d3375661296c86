"""The second stage: finds people in colour and motion, follows them, and places their joints."""

import math
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from hand_pose_tracking.body.lifting import lifted
from hand_pose_tracking.body.model import BodyModel
from hand_pose_tracking.body.view import Torso
from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import SHOULDERS, UPPER_BODY

FINDER = "modeep_fast"
LEVELS = (96, 160, 288)
"""Heights, at 4:3, to which a frame is shrunk for finding near, middling and far people."""
SEARCH_EVERY = 10
"""Frames between searches, of one level each, while somebody is followed."""
PROPOSED = 0.2
MEMORY_SECONDS = 0.7
SAME_PERSON = 0.35
"""Two necks nearer than this, in torso heights, are one person's."""
KEPT_DOWN_TO = 0.3
"""Somebody who was seen a moment ago stays down to this share of the least confidence."""
MOMENT_SECONDS = 0.2
SETTLED_DRIFT, SETTLED_GROWTH, LOST_DRIFT = 0.2, 0.3, 0.7
"""How far the torso that is seen may be from the one looked at: in heights, and as a log ratio."""
FARTHEST_STEP = 1.2
"""Torso heights from where a person was last seen, beyond which somebody is another."""
STEADY = 0.035
"""Movements well under this, in torso heights a frame, are mostly noise and are damped."""


@dataclass(frozen=True)
class Body:
    id: int
    confidence: float
    names: tuple[str, ...]
    pixels: np.ndarray
    """(N, 2): column and row."""
    joint_confidence: np.ndarray
    joints: np.ndarray | None
    """(N, 3) metres in the camera's optical frame, where there is aligned depth."""


@dataclass
class _Person:
    torso: Torso
    pixels: np.ndarray
    joint_confidence: np.ndarray
    confidence: float
    id: int = 0
    unseen: float = 0.0

    @property
    def sure(self) -> bool:
        """Whether every joint was placed a moment ago, so that it cannot be far from there."""
        return self.unseen < 0.11 and self.joint_confidence.min() > 0.5

    def apart(self, torso: Torso) -> float:
        return math.dist(self.torso.neck, torso.neck) / max(self.torso.size, torso.size)


class BodyEstimator:
    def __init__(
        self,
        model: str | Path = FINDER,
        *,
        device: str = "cpu",
        threads: int = 1,
        max_bodies: int = 4,
        min_confidence: float = 0.9,
    ) -> None:
        self.model = BodyModel(model, device, threads)
        self._finder = self.model if self.model.finds_people else BodyModel(FINDER, device, threads)
        self.max_bodies, self.min_confidence = max_bodies, min_confidence
        self.reset()

    def reset(self) -> None:
        self._clock, self._ids, self._frame = FrameClock(), count(), 0
        self._people: list[_Person] = []
        self._shape: tuple[int, ...] = ()

    def update(
        self,
        rgb: np.ndarray,
        motion: np.ndarray,
        stamp: float,
        torso: Torso | None = None,
        depth: DepthImage | None = None,
    ) -> list[Body]:
        """`motion` is what a `MotionMeter` with the model's settings gave for this frame."""
        interval = self._clock.tick(stamp)
        if interval is None or rgb.shape != self._shape:
            self._people, self._frame, self._shape, interval = [], 0, rgb.shape, 0.0
        feature = self.model.feature(rgb, motion)
        cue = feature if self._finder is self.model else self._finder.feature(rgb, None)
        for person in self._people:
            person.unseen += interval
        found = (
            [self._joints(self.model, rgb, feature, torso)[0]] if torso else self._find(rgb, cue)
        )
        if not torso and self._finder is not self.model:
            for person in found:
                own = self._joints(self.model, rgb, feature, person.torso)[0]
                person.pixels, person.joint_confidence = own.pixels, own.joint_confidence
        self._identify(found)
        self._frame += 1
        return [
            Body(
                person.id,
                person.confidence,
                UPPER_BODY.joints,
                person.pixels.copy(),
                person.joint_confidence,
                lifted(person.pixels, person.torso.size, rgb.shape, depth) if depth else None,
            )
            for person in sorted(found, key=lambda person: -person.confidence)
        ]

    def _find(self, rgb: np.ndarray, cue: np.ndarray) -> list[_Person]:
        found: list[_Person] = []

        def take(person: _Person, least: float) -> None:
            if person.confidence >= least and all(
                p.apart(person.torso) > SAME_PERSON for p in found
            ):
                found.append(person)

        for known in sorted(self._people, key=lambda person: person.unseen)[: self.max_bodies]:
            take(
                self._look(rgb, cue, known.torso, 1, known.pixels if known.sure else None),
                self.min_confidence * (1 if known.unseen > MOMENT_SECONDS else KEPT_DOWN_TO),
            )
        levels: tuple[int, ...] = LEVELS
        if self._frame:
            # One level a frame, so that an empty room costs no more than a person does.
            turn, wait = divmod(self._frame, SEARCH_EVERY if found else 1)
            levels = () if wait or len(found) >= self.max_bodies else (LEVELS[turn % len(LEVELS)],)
        proposals = [
            peak for level in levels for peak in self._finder.search(rgb, cue, level, PROPOSED)
        ]
        tried = 0
        for _, torso in sorted(proposals, key=lambda peak: -peak[0]):
            fresh = all(person.apart(torso) > SAME_PERSON for person in found)
            if fresh and len(found) < self.max_bodies and tried <= self.max_bodies:
                tried += 1
                take(self._look(rgb, cue, torso, 2), self.min_confidence)
        return found

    def _look(
        self,
        rgb: np.ndarray,
        cue: np.ndarray,
        torso: Torso,
        least: int,
        last: np.ndarray | None = None,
    ) -> _Person:
        """Looks around a torso, and again around the one that it sees there until the two agree."""
        for looks in range(1, least + 2):
            person, necks = self._joints(
                self._finder, rgb, cue, torso, last if looks == 1 else None
            )
            presence, seen = max(necks, key=lambda n: n[0] - person.apart(n[1]), default=(0, torso))
            drift = person.apart(seen)
            person.confidence = min(1.25 * presence, 1) * person.confidence * (drift < LOST_DRIFT)
            growth = math.log(seen.size / torso.size)
            settled = drift < SETTLED_DRIFT and abs(growth) < SETTLED_GROWTH
            # A followed torso changes slowly, so that the crop does not shake the joints.
            pace = 0.3 if settled and least == 1 else 1.0
            neck = torso.neck + min(pace + 4 * drift, 1) * (seen.neck - torso.neck)
            person.torso = torso = Torso(neck, max(torso.size * math.exp(pace * growth), 4))
            if (settled and looks >= least) or person.confidence < 0.1:
                break
        return person

    @staticmethod
    def _joints(
        model: BodyModel,
        rgb: np.ndarray,
        feature: np.ndarray,
        torso: Torso,
        last: np.ndarray | None = None,
    ) -> tuple[_Person, list[tuple[float, Torso]]]:
        pixels, confidence, necks = model.look(rgb, feature, torso, last)
        return _Person(torso, pixels, confidence, float(confidence[SHOULDERS].mean())), necks

    def _identify(self, found: list[_Person]) -> None:
        """Hands each known id to the nearest person found, and steadies their joints."""
        pairs = sorted(
            (old.apart(new.torso) + old.unseen / 4, n, m)
            for n, old in enumerate(self._people)
            for m, new in enumerate(found)
        )
        lost, newcomers = dict(enumerate(self._people)), dict(enumerate(found))
        for distance, n, m in pairs:
            if distance < FARTHEST_STEP and n in lost and m in newcomers:
                old, new = lost.pop(n), newcomers.pop(m)
                step = new.pixels - old.pixels
                squared = (step**2).sum(1, keepdims=True) / (STEADY * new.torso.size) ** 2
                new.id, new.pixels = old.id, new.pixels - step * 0.7 / (1 + squared)
        for person in newcomers.values():
            person.id = next(self._ids)
        self._people = found + [p for p in lost.values() if p.unseen < MEMORY_SECONDS]
