"""The second stage, which owns each hand: its id, side, confidence and expiry."""

import math
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.bones import BoneLengths
from hand_pose_tracking.hands.crop import HandCrop
from hand_pose_tracking.hands.gestures import GestureHistory
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.pose import Pose, PoseNetwork, logit
from hand_pose_tracking.hands.side import SideEvidence

MIN_CONFIDENCE = 0.5
MEMORY_SECONDS = 0.5
"""How long a hand that is out of sight keeps its id."""
CONFIDENCE_SECONDS = 0.1
DOUBT, LOCATOR_DOUBT = 4.2, 3.0
"""Taken from the logit of presence: real rooms hold stranger things than rendered ones."""
USUAL_ERROR, ERROR_WEIGHT = 0.012, 8.0
"""Metres. A pose that the network is surer of speaks for a hand, and a vaguer one against it."""
TEMPERATURE = 4.0
"""The three signs of a hand are far from independent."""
HYSTERESIS = 1.35
"""A hand that is shown stays so until a frame's logit falls this far below the threshold."""
FASTEST, NEAR, FARTHEST_RETURN = 3.0, 0.12, 0.35
"""Metres a second, and the least and most metres within which a lost hand is known again."""
SAME_JOINTS, FOREARM = 0.035, 0.35
HALF_CONFIDENT = 0.015
"""The expected error, in metres, of a joint whose confidence is 0.5."""


@dataclass(eq=False)
class _Track:
    pose: Pose
    side: SideEvidence
    presence: float
    latest: float
    """Logits: smoothed, and of the last frame."""
    id: int | None = None
    """Given when it is first shown."""
    in_sight: bool = False
    unseen: float = 0.0
    """Seconds since it was last in sight."""
    place: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """Where that was."""
    bones: BoneLengths | None = None
    gestures: GestureHistory = field(default_factory=GestureHistory)


class HandEstimator:
    def __init__(
        self,
        model: str | Path = "dense_rnn",
        *,
        device: str = "cpu",
        threads: int = 1,
        min_confidence: float = MIN_CONFIDENCE,
        predict_seconds: float = 0.0,
    ) -> None:
        self.network = PoseNetwork(model, device, threads)
        self.skeleton = self.network.skeleton
        self.min_confidence, self.predict_seconds = min_confidence, predict_seconds
        self.recurrent = True
        """False clears the network's state at every frame."""
        # The paper's models stay as written, and NYU's and ICVL's "bones" span joints that bend.
        self._rigid = (
            self.network.weights.network == "dense_rnn" and len(self.skeleton.fingers[1]) == 4
        )
        self.reset()

    def reset(self) -> None:
        self._clock, self._new_ids = FrameClock(), count()
        self._followed: dict[int, tuple[int, _Track]] = {}
        """By the first stage's id: the age of its last crop, and the track."""
        self._known: list[_Track] = []
        """The tracks that have an id."""

    @property
    def ids(self) -> set[int]:
        """Of the hands that are shown, and of those that may yet come back."""
        return {track.id for track in self._known if track.id is not None}

    def update(self, crops: list[HandCrop], stamp: float) -> list[Hand]:
        """The hands that are seen in one frame, the most confident first."""
        interval = self._clock.tick(stamp)
        if interval is None:
            self._followed, self._known, interval = {}, [], 0.0
        for track in self._known:
            track.unseen += interval
            if track.unseen > MEMORY_SECONDS + interval:
                track.id = None
        self._known = [track for track in self._known if track.id is not None]
        # An age that has not grown belongs to a first stage that was restarted.
        old = [c for c in crops if c.age > self._followed.get(c.id, (math.inf,))[0]]
        tracks = {crop.id: self._followed[crop.id][1] for crop in old}
        last = [tracks[crop.id].pose for crop in old]
        requests = [
            (c, p.right, p if self.recurrent else None) for c, p in zip(old, last, strict=True)
        ]
        for crop, pose in zip(old, self.network(requests), strict=True):
            if not self._advance(tracks[crop.id], crop, pose, interval):
                del tracks[crop.id]
        tracks |= {crop.id: self._first_sight(crop) for crop in crops if crop.id not in tracks}
        self._followed = {crop.id: (crop.age, tracks[crop.id]) for crop in crops}

        shown: list[_Track] = []
        for track in sorted(tracks.values(), key=lambda each: (each.id is None, -each.presence)):
            earlier = self._lost_twin(track) if track.id is None else None
            # A hand that has just been lost here needs less proof than a new one.
            least = logit(self.min_confidence) - (HYSTERESIS * 0.7 if earlier else 0)
            if track.id is None:
                track.in_sight = min(track.presence, track.latest) > least and track.side.clear
            if track.in_sight and not any(self._part_of(track, other) for other in shown):
                self._identify(track, earlier)
                shown.append(track)
            elif track in self._known and track.unseen <= self.predict_seconds:
                shown.append(track)
        # A predicted hand has given up its id if it was found again.
        hands = [self._hand(track, stamp, interval) for track in shown if track.id is not None]
        return sorted(hands, key=lambda hand: -hand.confidence)

    def _first_sight(self, crop: HandCrop) -> _Track:
        """Tries both sides, and owes nothing to earlier frames."""
        right, left = self.network([(crop, True, None), (crop, False, None)])
        # The network expects larger errors of a hand that is read as the wrong side.
        ease = 0 if right.side is None else 3 * math.log(left.errors.sum() / right.errors.sum())
        side = SideEvidence()
        side.add(_side(crop, right, left) + ease, math.inf, truncated=crop.truncated)
        pose = right if side.right else left
        presence = max(_presence(crop, right), _presence(crop, left))
        return _Track(pose, side, presence, presence)

    def _advance(self, track: _Track, crop: HandCrop, pose: Pose, interval: float) -> bool:
        """Gives whether the track goes on. One that was out of sight starts anew."""
        presence, least = _presence(crop, pose), logit(self.min_confidence) - HYSTERESIS
        lost = track.id is not None and not track.in_sight and track.unseen > self.predict_seconds
        if lost and presence > least:
            return False
        memory = math.exp(-interval / CONFIDENCE_SECONDS)
        track.pose, track.latest = pose, presence
        track.presence = presence + memory * (track.presence - presence)
        if presence > least:
            track.side.add(_side(crop, pose), interval, truncated=crop.truncated)
        track.in_sight = track.id is not None and presence > least and track.side.clear
        return track.side.right == pose.right

    def _lost_twin(self, track: _Track) -> _Track | None:
        """The nearest lost hand of the same side that can have come here."""
        place, present = track.pose.joints.mean(0), [each for _, each in self._followed.values()]
        twins = [
            (distance, other)
            for other in self._known
            if other.pose.right == track.pose.right
            and not (other.in_sight and other in present)
            and (distance := math.dist(place, other.place))
            < min(NEAR + FASTEST * other.unseen, FARTHEST_RETURN)
        ]
        return min(twins, key=lambda pair: pair[0])[1] if twins else None

    def _part_of(self, track: _Track, other: _Track) -> bool:
        """Whether it is the other hand again, or its forearm, whose cut end looks like a fist."""
        joints = other.pose.joints
        offset = track.pose.joints.mean(0) - joints.mean(0)
        distance = math.hypot(*offset.tolist())
        if distance < SAME_JOINTS or track.presence > 1:
            return distance < SAME_JOINTS
        return distance < FOREARM and -offset @ heading(joints, self.skeleton) > 0.75 * distance

    def _identify(self, track: _Track, earlier: _Track | None) -> None:
        if earlier:
            self._known.remove(earlier)
            track.id, track.bones, earlier.id = earlier.id, earlier.bones, None
        elif track.id is None:
            track.id = next(self._new_ids)
        if track not in self._known:
            self._known.append(track)
        track.unseen, track.place = 0.0, track.pose.joints.mean(0)

    def _hand(self, track: _Track, stamp: float, interval: float) -> Hand:
        pose, joints = track.pose, track.pose.joints.copy()
        if self._rigid:
            track.bones = track.bones or BoneLengths(self.skeleton)
            joints = track.bones.imposed(joints, pose.errors, interval)
        confidence = 0.5 + 0.5 * math.tanh(track.presence / 2)
        trust = 1 / (1 + (pose.errors / HALF_CONFIDENT) ** 2)
        assert track.id is not None
        hand = Hand.of(track.id, confidence, joints, trust, self.skeleton, right=pose.right)
        return track.gestures.add(hand, stamp)


def _presence(crop: HandCrop, pose: Pose) -> float:
    """Either stage alone takes some clutter for hands, but seldom the same clutter."""
    if pose.side is None:  # it was not taught what is no hand, so its errors say nothing of that
        return (crop.presence - LOCATOR_DOUBT) / 2
    first = min(crop.presence, 6.5 if crop.keypoints is None else 12)
    own = 2.0 if pose.presence is None else pose.presence / 2
    certainty = ERROR_WEIGHT * math.log(USUAL_ERROR / pose.errors.mean())
    return (first + own + certainty - DOUBT) / TEMPERATURE


def _side(crop: HandCrop, *poses: Pose) -> float:
    """The locator sees the same depth more coarsely, so only colour adds to the pose network."""
    sides = [pose.side for pose in poses if pose.side is not None]
    if not sides:
        return crop.right
    return sum(sides) / len(sides) + (0 if crop.keypoints is None else crop.right)
