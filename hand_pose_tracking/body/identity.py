"""Who is who: people are matched to tracks by where they were heading and how they look."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from hand_pose_tracking.body.body import IN_VIEW
from hand_pose_tracking.body.crop import Torso
from hand_pose_tracking.body.view import View

SAME_NECK, SAME_JOINTS = 0.35, 0.25
"""Torso heights within which two necks, or most of two sets of joints, are one person's."""
OVERLAP = 0.9
"""Torso heights between two necks within which one person may hide the other."""
FARTHEST_STEP = 1.2
"""Torso heights from where a person is expected, beyond which somebody is another."""
LOOKS_WEIGHT = 0.02
"""Torso heights that a mean difference of one grey level in clothes and hair counts as."""
VELOCITY_SECONDS, LOOKS_SECONDS = 0.25, 1.0
STEADY = 0.035
"""Movements well under this, in torso heights a frame, are mostly noise and are damped."""


@dataclass
class Person:
    """Somebody in one frame, in upright pixels."""

    torso: Torso
    pixels: np.ndarray
    joint_confidence: np.ndarray
    confidence: float

    def same_as(self, other: "Person") -> bool:
        if self.torso.apart(other.torso) < SAME_NECK:
            return True
        both = np.minimum(self.joint_confidence, other.joint_confidence) > IN_VIEW
        gaps = np.linalg.norm(self.pixels - other.pixels, axis=1)[both]
        return len(gaps) > 1 and bool(np.median(gaps) < SAME_JOINTS * self.torso.size)


def looks_of(view: View, torso: Torso) -> np.ndarray:
    """The mean and the spread of colour in four bands, from the head to the belly."""
    scale = 24 / torso.size
    transform = np.column_stack([scale * np.eye(2), (3.5, 10) - scale * torso.neck])
    strip = cv2.warpAffine(
        view.rgb, view.transform(transform), (8, 32), borderMode=cv2.BORDER_REPLICATE
    )
    bands = strip.reshape(4, -1, 3).astype(np.float32)
    return np.hstack([bands.mean(1), bands.std(1)])


@dataclass
class Track:
    id: int
    person: Person
    """As last seen."""
    looks: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    """Of the neck, in pixels a second."""
    age: float = 0.0
    unseen: float = 0.0
    missing: float = 0.0
    """The seconds of `unseen` in which nobody stood in the way."""

    @property
    def expected(self) -> Torso:
        torso = self.person.torso
        return Torso(torso.neck + self.velocity * self.unseen, torso.size)

    def cost(self, torso: Torso, looks: np.ndarray) -> float:
        """Infinite for somebody who is too far away. Who was hidden may have stopped there."""
        apart = min(self.expected.apart(torso), self.person.torso.apart(torso) + 0.3)
        if apart > FARTHEST_STEP:
            return math.inf
        growth = abs(math.log(torso.size / self.person.torso.size))
        unlike = LOOKS_WEIGHT * float(np.abs(looks - self.looks).mean())
        return apart + growth + unlike + min(self.unseen, 0.4) / 2

    def follow(self, person: Person, looks: np.ndarray, *, alone: bool) -> None:
        """Where two overlap, the crop holds some of each, so neither pace nor looks are learnt."""
        self.age += self.unseen
        if alone or self.age < LOOKS_SECONDS / 2:
            velocity = (person.torso.neck - self.person.torso.neck) / self.unseen
            self.velocity += self._share(VELOCITY_SECONDS) * (velocity - self.velocity)
            self.looks += self._share(LOOKS_SECONDS) * (looks - self.looks)
        step = person.pixels - self.person.pixels
        squared = (step**2).sum(1, keepdims=True) / (STEADY * person.torso.size) ** 2
        person.pixels = person.pixels - step * 0.7 / (1 + squared)
        self.person, self.unseen, self.missing = person, 0.0, 0.0

    def _share(self, seconds: float) -> float:
        """Of a new value in a running mean over so many seconds, or over a young track's life."""
        return max(1 - math.exp(-self.unseen / seconds), self.unseen / self.age)


def matched(tracks: list[Track], people: list[Person], looks: list[np.ndarray]) -> dict[int, Track]:
    """The track of each person who has one, by their place in `people`."""
    costs = sorted(
        (track.cost(person.torso, looks[n]), n, m)
        for n, person in enumerate(people)
        for m, track in enumerate(tracks)
    )
    pairs: dict[int, int] = {}
    for cost, n, m in costs:
        if cost < math.inf and n not in pairs and m not in pairs.values():
            pairs[n] = m
    return {n: tracks[m] for n, m in pairs.items()}
