"""The second stage: follows people through colour and motion, and alone decides who is reported."""

import math
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.crop import Torso, moved
from hand_pose_tracking.body.detect import BodyDetector
from hand_pose_tracking.body.identity import OVERLAP, SAME_NECK, Person, Track, looks_of, matched
from hand_pose_tracking.body.lifting import lifted
from hand_pose_tracking.body.pose import BodyModel, Peak
from hand_pose_tracking.body.view import View, check_rotation
from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import SHOULDERS, UPPER_BODY

FINDER = "modeep_fast"
MIN_CONFIDENCE = 0.65
MEMORY_SECONDS, HIDDEN_SECONDS = 0.7, 4.0
"""How long an id outlasts its person's absence, and their being behind somebody else."""
KEPT_DOWN_TO, MOMENT_SECONDS = 0.5, 0.25
"""Somebody who was seen a moment ago stays down to this share of the least confidence."""
SETTLED_DRIFT, SETTLED_GROWTH, LOST_DRIFT = 0.2, 0.3, 0.7
"""How far the torso that is seen may be from the one looked at: in heights, and as a log ratio."""
TORSO_SECONDS, STILL = 0.1, 0.04
"""A followed torso changes at this pace, and not for less, lest the crop shake the joints."""


class BodyEstimator:
    def __init__(
        self,
        model: str | Path = FINDER,
        *,
        device: str = "cpu",
        threads: int = 1,
        max_bodies: int = 4,
        min_confidence: float = MIN_CONFIDENCE,
        rotation: int = 0,
    ) -> None:
        check_rotation(rotation)
        self.model = BodyModel(model, device, threads)
        self._finder = self.model if self.model.finds_people else BodyModel(FINDER, device, threads)
        self._detector = BodyDetector(self._finder)
        self.max_bodies, self.min_confidence, self.rotation = max_bodies, min_confidence, rotation
        self.reset()

    def reset(self) -> None:
        self._clock, self._ids = FrameClock(), count()
        self._tracks: list[Track] = []
        self._layout: tuple[int, ...] = ()

    def update(
        self,
        rgb: np.ndarray,
        motion: np.ndarray,
        stamp: float,
        torso: Torso | None = None,
        depth: DepthImage | None = None,
        colour: ColourImage | None = None,
    ) -> list[Body]:
        """`motion` is what a `MotionMeter` with the model's settings gave for this frame.

        `torso` is in upright pixels. `colour` places `rgb` beside a `depth` that is not aligned.
        """
        interval, layout = self._clock.tick(stamp), (*rgb.shape, self.rotation)
        if interval is None or layout != self._layout:
            check_rotation(self.rotation)
            self._tracks, self._layout, interval = [], layout, 0.0
            self._detector.reset()
        for track in self._tracks:
            track.unseen += interval
        view = self.model.view(rgb, motion, self.rotation)
        if torso:
            pose = self.model.pose(view, torso)
            sure = float(pose.confidence[SHOULDERS].mean())
            people = [Person(torso, pose.pixels, pose.confidence, sure)]
        elif self._finder is self.model:
            people = self._find(view, interval)
        else:
            people = self._find(self._finder.view(rgb, None, self.rotation), interval)
            for person in people:
                pose = self.model.pose(view, person.torso)
                person.pixels, person.joint_confidence = pose.pixels, pose.confidence
        if depth and not colour:
            colour = ColourImage.beside(depth, rgb)
        bodies = []
        for track in self._identify(view, people, interval):
            person = track.person
            pixels, confidence = moved(view.to_image, person.pixels), person.joint_confidence.copy()
            joints = lifted(pixels, person.torso.size, depth, colour) if depth and colour else None
            bodies.append(
                Body(track.id, person.confidence, UPPER_BODY.joints, pixels, confidence, joints)
            )
        return sorted(bodies, key=lambda body: -body.confidence)

    def _find(self, view: View, interval: float) -> list[Person]:
        found: list[Person] = []

        def is_free(torso: Torso) -> bool:
            taken = any(person.torso.apart(torso) < SAME_NECK for person in found)
            return len(found) < self.max_bodies and not taken

        def take(person: Person, least: float) -> None:
            if person.confidence >= least and not any(map(person.same_as, found)):
                found.append(person)

        for track in sorted(self._tracks, key=lambda track: (track.unseen, track.id)):
            if is_free(track.expected):
                lately = track.unseen <= max(interval, MOMENT_SECONDS)
                least = self.min_confidence * (KEPT_DOWN_TO if lately else 1)
                take(self._look(view, track.expected, track.unseen), least)
        if len(found) < self.max_bodies:
            candidates = self._detector.candidates(view, interval, following=bool(found))
            fresh_torsos = filter(is_free, (torso for _, torso in candidates))
            for _, torso in zip(range(self.max_bodies + 1), fresh_torsos, strict=False):
                take(self._look(view, torso, math.inf, candidates), self.min_confidence)
        return found

    def _look(
        self, view: View, torso: Torso, unseen: float, candidates: Sequence[Peak] = ()
    ) -> Person:
        """Looks around a torso, and again around the one that it sees there until the two agree.

        Somebody new, who is `unseen` for ever, gets a further look, which is mirrored too. The
        search's `candidates` have a say as well: a crop's spot makes the network expect a person.
        """
        new = unseen == math.inf
        for looks in range(2 + new):
            pose = self._finder.pose(view, torso, twice=new and looks > 0)
            presence, seen = pose.nearest(torso)
            drift, growth = torso.apart(seen), math.log(seen.size / torso.size)
            settled = drift < SETTLED_DRIFT and abs(growth) < SETTLED_GROWTH
            pace = 1 - math.exp(-unseen / TORSO_SECONDS) if settled else 1.0
            if new or max(drift, abs(growth) / 2) > STILL:
                neck = torso.neck + min(pace + 4 * drift, 1) * (seen.neck - torso.neck)
                torso = Torso(neck, max(torso.size * math.exp(pace * growth), 4))
            if (settled and looks >= new) or presence < 0.15 or drift > LOST_DRIFT:
                break
        if new:
            unprompted = (chance for chance, other in candidates if other.apart(torso) < SAME_NECK)
            presence = math.sqrt(presence * max(unprompted, default=0))
        confidence = float(min(1.25 * presence, 1) * np.sort(pose.confidence)[-3:].mean())
        return Person(
            torso, pose.pixels, pose.confidence, confidence if drift <= LOST_DRIFT else 0.0
        )

    def _identify(self, view: View, people: list[Person], interval: float) -> list[Track]:
        """The tracks of these people. Those of others live on for a while."""
        looks = [looks_of(view, person.torso) for person in people]
        known, expected = matched(self._tracks, people, looks), [t.expected for t in self._tracks]
        seen = []
        for n, person in enumerate(people):
            if track := known.get(n):
                close = sum(person.torso.apart(torso) < OVERLAP for torso in expected)
                track.follow(person, looks[n], alone=close < 2)
            seen.append(track or Track(next(self._ids), person, looks[n]))
        lost = [track for track in self._tracks if track.unseen]
        for track in lost:
            hidden = any(person.torso.apart(track.expected) < OVERLAP for person in people)
            track.missing += interval * (not hidden)
        kept = [t for t in lost if t.missing < MEMORY_SECONDS and t.unseen < HIDDEN_SECONDS]
        self._tracks = seen + kept
        return seen
