"""The first stage: from frames to crops of what may be hands.

A candidate is followed while it is seen in every frame, and forgotten at the first gap. Which hand
it is, and whether it is one, is for the second stage to say.
"""

import math
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.crop import Cube, HandCrop, crop_geometry
from hand_pose_tracking.hands.detect.colour_search import QUARTERS, WHOLE, ColourSearch
from hand_pose_tracking.hands.detect.detection import SAME_HAND, Detection
from hand_pose_tracking.hands.detect.keypoints import ColourLocator, hand_scale
from hand_pose_tracking.hands.detect.locator import Locator
from hand_pose_tracking.hands.detect.search import DepthSearch, Detector
from hand_pose_tracking.hands.pose import logit, open_pose_weights, outputs_of

MIN_PRESENCE = 0.7
KEEP_LOGIT = -2.0
SURE_LOGIT = 3.0
"""Below this, a candidate may be no hand, and gives way to a clearer one."""
DEPTH_SEARCH, COLOUR_SEARCH = (0.03, 0.2), (0.1, 0.6)
"""Seconds between searches: while a hand is missing, and while only a further one could appear."""
MISSING_SECONDS = 0.5
"""How long after a loss a hand counts as missing: as long as it keeps its id."""
COAST_SECONDS, AS_EXPECTED = 0.025, 0.01
"""On a fast camera, a hand that was within these metres of its prediction is not looked for."""
COAST_FRAMES = 2
VELOCITY_SECONDS, HEADING_SECONDS = 0.045, 0.03
DEPTH_RANGE, COLOUR_RANGE = 1.7, 2.7
"""A little beyond the ranges that are promised."""
TOO_FAR_SECONDS = 1.0
HAND_RADIUS = 0.08
COLOUR_RETRY_SECONDS = 0.25


@dataclass
class _Candidate:
    id: int
    seen: Detection
    heading: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(3))
    unseen: float = 0.0
    """Seconds since `seen`."""
    coasts: int = 0
    """Frames for which it may go without a look."""
    age: int = 0
    colour_due: float = 0.0
    sure: bool = False
    """Whether it was ever clearly a hand, whose loss is worth a search."""

    @property
    def expected(self) -> np.ndarray:
        return self.seen.centre + self.velocity * min(self.unseen, 0.1)

    def see(self, seen: Detection) -> None:
        steady = math.dist(self.expected, seen.centre) < AS_EXPECTED and seen.presence > 0
        self.coasts, interval = steady * COAST_FRAMES, max(self.unseen, 0.01)
        # Less than the whole of the speed, since a hand that stops is lost by overshooting.
        measured = (seen.centre - self.seen.centre) * (0.75 / interval)
        self.velocity = measured + math.exp(-interval / VELOCITY_SECONDS) * (
            self.velocity - measured
        )
        self.heading = seen.heading + math.exp(-interval / HEADING_SECONDS) * (
            self.heading - seen.heading
        )
        self.seen, self.unseen = seen, 0.0
        self.sure |= seen.presence > SURE_LOGIT


class HandFinder:
    def __init__(
        self,
        model: str | Path = "dense_rnn",
        *,
        device: str = "cpu",
        threads: int = 1,
        max_hands: int = 2,
        min_presence: float = MIN_PRESENCE,
        detector: str | Path = "hand_detector",
        locator: str | Path = "hand_locator",
        color_detector: str | Path = "hand_color_detector",
        keypoints: str | Path = "hand_keypoints",
        predict_seconds: float = 0.0,
    ) -> None:
        """`model` is the second stage's, whose weights say how to cut a crop."""
        self.max_hands, self.min_presence = max_hands, min_presence
        self.predict_seconds = predict_seconds
        weights = open_pose_weights(model)
        self._pixels, self._metres = crop_geometry(weights)
        has_side = outputs_of(weights)[0]
        self._side_locator = None if has_side else Locator("hand_side_locator", device, threads)
        self._locator = Locator(locator, device, threads)
        self._search = DepthSearch(Detector(detector, device, threads), self._locator)
        self._colour_models = color_detector, keypoints, device, threads
        self._colour: tuple[ColourLocator, ColourSearch] | None = None
        self.reset()

    def load_colour(self) -> tuple[ColourLocator, ColourSearch]:
        """Otherwise the first colour frame does this."""
        if not self._colour:
            detector, keypoints, device, threads = self._colour_models
            locator = ColourLocator(keypoints, device, threads)
            self._colour = locator, ColourSearch(detector, locator, device, threads)
        return self._colour

    def reset(self) -> None:
        self._clock, self._ids = FrameClock(), count()
        self._restart()

    def _restart(self) -> None:
        self._candidates: list[_Candidate] = []
        self._now = self._lost_at = 0.0
        self._searched = {DEPTH_SEARCH: -1.0, COLOUR_SEARCH: -1.0}
        self._parts = cycle(part for quarter in QUARTERS for part in (WHOLE, quarter))
        self._far_at = -math.inf
        self.too_far: str | None = None
        """A message, while a hand is in view beyond the range."""
        self._search.reset()

    def update(
        self, depth: DepthImage, stamp: float, colour: ColourImage | None = None
    ) -> list[HandCrop]:
        interval = self._clock.tick(stamp)
        if interval is None:
            self._restart()
        self._now += interval or 0
        if self._now - self._far_at > TOO_FAR_SECONDS:
            self.too_far = None
        before, self._candidates = self._candidates, []
        for candidate in before:
            candidate.unseen += interval or 0
        looks = [(candidate, self._look(candidate, depth, colour)) for candidate in before]
        # Where two run into one hand, it goes to the one that expected it there.
        looks.sort(key=lambda pair: math.dist(pair[0].expected, pair[1].centre) if pair[1] else 0)
        for candidate, seen in looks:
            if (
                seen
                and seen.presence > KEEP_LOGIT
                and self._in_range(seen, depth)
                and not self._taken(seen)
            ):
                candidate.see(seen)
            if not seen or candidate.unseen <= self.predict_seconds:
                self._candidates.append(candidate)
            elif candidate.sure:
                self._lost_at, self._searched = self._now, dict.fromkeys(self._searched, -1.0)
        known = [candidate.seen for candidate in self._candidates]
        if len(known) < self.max_hands or min(each.presence for each in known) < SURE_LOGIT:
            self._look_for_more(depth, colour)
        del self._candidates[self.max_hands :]
        return [self._crop(depth, candidate) for candidate in self._candidates]

    def _look(
        self, candidate: _Candidate, depth: DepthImage, colour: ColourImage | None
    ) -> Detection | None:
        """None while it coasts."""
        if candidate.coasts and candidate.unseen < COAST_SECONDS:
            candidate.coasts -= 1
            return None
        place, up, last = candidate.expected, candidate.heading, candidate.seen.keypoints
        seen = self._locator.home_in(depth, place, up)
        # A hand that colour did not show is tried in it again only now and then.
        fading, due = (
            candidate.sure and seen.presence < KEEP_LOGIT,
            self._now >= candidate.colour_due,
        )
        if colour and (last is not None or fading or due):
            candidate.colour_due = self._now + COLOUR_RETRY_SECONDS
            scale = 1.0 if last is None else hand_scale(last[:, :3])
            seen = _joined(seen, self.load_colour()[0].home_in(depth, colour, place, up, scale))
        return seen

    def _due(self, periods: tuple[float, float]) -> bool:
        """On a grid of time, so that cameras of any rate search at the same moments."""
        lately = self._now - self._lost_at < MISSING_SECONDS
        missing = lately or not any(candidate.sure for candidate in self._candidates)
        period, last = periods[not missing], self._searched[periods]
        if due := (self._now + 0.005) // period > (last + 0.005) // period:
            self._searched[periods] = self._now
        return due

    def _look_for_more(self, depth: DepthImage, colour: ColourImage | None) -> None:
        tries = self.max_hands + 2
        if colour and self._due(COLOUR_SEARCH):
            known = [c.seen for c in self._candidates if c.seen.keypoints is not None]
            part = WHOLE if self._lost_at == self._now > 0 else next(self._parts)
            for seen in self.load_colour()[1].hands(depth, colour, known, tries, part):
                if seen.presence > logit(self.min_presence) and self._in_range(seen, depth):
                    in_depth = self._locator.look(depth, seen.centre, seen.heading)
                    self._admit(_joined(in_depth, seen), depth)
        if self._due(DEPTH_SEARCH):
            known = [candidate.seen for candidate in self._candidates]
            for seen in self._search.hands(depth, self._now, known, tries):
                self._admit(seen, depth)

    def _admit(self, seen: Detection, depth: DepthImage) -> None:
        if (
            seen.presence < logit(self.min_presence)
            or not self._in_range(seen, depth)
            or self._taken(seen, 1.5)
        ):
            return
        if len(self._candidates) >= self.max_hands:
            weakest = min(self._candidates, key=lambda candidate: candidate.seen.presence)
            if seen.presence < weakest.seen.presence + 2:
                return
            self._candidates = [each for each in self._candidates if each is not weakest]
        self._candidates.append(_Candidate(next(self._ids), seen, seen.heading))

    def _taken(self, seen: Detection, margin: float = 1.0) -> bool:
        reach = SAME_HAND * margin
        return any(math.dist(seen.centre, other.expected) < reach for other in self._candidates)

    def _in_range(self, seen: Detection, depth: DepthImage) -> bool:
        distance = seen.centre[2]
        if distance < (DEPTH_RANGE if seen.keypoints is None else COLOUR_RANGE):
            return True
        # Much farther off, a hand is a few pixels, so what seems to be one is not.
        plausible = seen.presence > SURE_LOGIT / 2 and distance < COLOUR_RANGE + 0.5
        if plausible and not _hidden(depth, seen.centre):
            ranges = "The range is 1.5 m from depth alone, and 2.5 m with colour."
            self._far_at = self._now
            self.too_far = f"A hand is too far away, at {distance:.1f} m. {ranges}"
        return False

    def _crop(self, depth: DepthImage, candidate: _Candidate) -> HandCrop:
        seen, keypoints = candidate.seen, None
        cube = Cube.around(candidate.expected, candidate.heading, self._metres)
        if seen.keypoints is not None:
            points = cube.to_cube(seen.keypoints[:, :3] + (cube.centre - seen.centre))
            points[:, 2] -= points[:, 2].mean()
            errors = seen.keypoints[:, 3:] * (2 / cube.edge)
            keypoints = np.concatenate([points, errors], 1, dtype=np.float32)
        candidate.age += 1
        pixels, logits = cube.crop(depth, self._pixels), [seen.presence, seen.right]
        if self._side_locator:
            # It reads a hand best where it has placed it itself.
            logits[1] += self._side_locator.home_in(depth, cube.centre, candidate.heading, 2).right
        truncated = _margin(depth, cube.centre) < HAND_RADIUS
        return HandCrop(
            candidate.id,
            candidate.age - 1,
            logits[0],
            logits[1],
            cube,
            pixels,
            keypoints,
            truncated,
        )


def _margin(depth: DepthImage, place: np.ndarray) -> float:
    """Metres from a place to the nearest edge of the image."""
    (x, y), (height, width) = depth.camera.project(place).tolist(), depth.pixels.shape
    return min(x, y, width - x, height - y) * float(place[2]) / depth.camera.fx


def _hidden(depth: DepthImage, place: np.ndarray) -> bool:
    """Whether a much nearer surface is there. In colour, a small likeness of a hand seems far."""
    pixel, reach = depth.camera.project(place), HAND_RADIUS * depth.camera.fx / place[2] / 2
    return depth.part(pixel - reach, pixel + reach).nearest() < 0.7 * place[2]


def _joined(in_depth: Detection, in_colour: Detection) -> Detection:
    """Where the two disagree and depth is sure, depth wins: colour may be late."""
    if in_colour.keypoints is None or in_colour.presence < KEEP_LOGIT:
        return in_depth
    if in_depth.presence < 0:
        return in_colour
    if math.dist(in_depth.centre, in_colour.centre) > SAME_HAND:
        return in_depth if in_depth.presence > min(SURE_LOGIT, in_colour.presence) else in_colour
    return Detection(
        in_depth.presence + max(in_colour.presence, 0),
        in_depth.right + in_colour.right,
        (in_depth.centre + in_colour.centre) / 2,
        (in_depth.heading + in_colour.heading) / 2,
        in_colour.keypoints,
    )
