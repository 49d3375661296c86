"""The second stage: joints from crops, with a recurrent state and a side for each hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import SKELETONS
from hand_pose_tracking.hands.bones import BoneLengths
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, MIRRORED, HandCrop
from hand_pose_tracking.hands.detect.finder import MEMORY_SECONDS
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.judge import FIT_WEIGHT, Judge, fits_of
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

HALF_CONFIDENT = 0.015
"""The expected error, in metres, of a joint whose confidence is 0.5."""
MOST_EVIDENCE = 40.0
"""A side's evidence stops growing here, so that clear views soon put even a long mistake right."""
AMBIGUOUS = 3.5
"""Log odds that a frame must exceed to count against a side with the most evidence."""
CHANGE_OF_MIND = 5.0
CONFIDENCE_PACE = 0.12
"""Slow, so that a hand lasts through the frames in which it is hidden."""
KEPT_DOWN_TO = 0.4
"""A hand that is shown stays so down to this share of the least confidence."""


@dataclass
class _Estimate:
    right: bool
    joints: np.ndarray
    errors: np.ndarray
    """Expected, in metres."""
    state: np.ndarray
    evidence: float
    """Log odds of a right hand."""
    fit: float
    """The log of the usual error over the one that the judge expects."""
    age: int
    confidence: float = 0.0
    idle: float = 0.0
    shown: bool = False
    bones: BoneLengths | None = None


class HandEstimator:
    def __init__(
        self,
        model: str | Path = "dense_rnn",
        *,
        device: str = "cpu",
        threads: int = 1,
        min_confidence: float = 0.5,
    ) -> None:
        weights = open_weights(model)
        if weights.skeleton not in SKELETONS:
            raise InputError(f"{model} is not a hand model. Try dense_rnn.")
        self.skeleton = SKELETONS[weights.skeleton]
        self.min_confidence = min_confidence
        self.recurrent = True
        """False clears the network's state at every frame."""
        self.network = load(weights, device, threads)
        self._state_size = weights.preprocessing["state_size"]
        # The paper's models stay as written, and NYU's and ICVL's "bones" span joints that bend.
        self._rigid = weights.network == "dense_rnn" and len(self.skeleton.fingers[1]) == 4
        self._judge = None if weights.preprocessing["judges"] else Judge(device, threads)
        self.reset()

    def reset(self) -> None:
        self._clock = FrameClock()
        self._last: dict[int, _Estimate] = {}

    def update(self, crops: list[HandCrop], stamp: float) -> list[Hand]:
        """The hands of one frame, the most confident first."""
        interval = self._clock.tick(stamp)
        for estimate in self._last.values():
            estimate.idle += np.inf if interval is None else interval
        # An age that has not grown belongs to a finder that was restarted.
        ages = {crop.id: crop.age for crop in crops}
        self._last = {
            id_: estimate
            for id_, estimate in self._last.items()
            if estimate.idle <= 2 * MEMORY_SECONDS and ages.get(id_, np.inf) > estimate.age
        }
        known = [(crop, self._last[crop.id]) for crop in crops if crop.id in self._last]
        requests = [(crop, last.right, last) for crop, last in known]
        for (crop, last), new in zip(known, self._run(requests), strict=True):
            total = _weighed(last.evidence, new.evidence + crop.right)
            new.evidence = min(max(total, -MOST_EVIDENCE), MOST_EVIDENCE)
            if new.evidence * (1 if new.right else -1) < -CHANGE_OF_MIND:
                (new,) = self._run([(crop, not new.right, None)])
                new.evidence = total
            change = _confidence(crop, new) - last.confidence
            new.confidence = last.confidence + CONFIDENCE_PACE * change
            new.shown, new.bones = last.shown, last.bones
            self._last[crop.id] = new
        for crop in crops:
            if crop.id not in self._last:
                self._last[crop.id] = self._first_sight(crop)
        hands = []
        for crop in crops:
            estimate = self._last[crop.id]
            confidence = estimate.confidence
            estimate.shown = confidence >= self.min_confidence * (
                KEPT_DOWN_TO if estimate.shown else 1
            )
            if estimate.shown:
                trust = 1 / (1 + (estimate.errors / HALF_CONFIDENT) ** 2)
                joints = estimate.joints.copy()
                if self._rigid:
                    estimate.bones = estimate.bones or BoneLengths(self.skeleton)
                    joints = estimate.bones.fitted(joints, estimate.errors)
                hands.append(
                    Hand.of(crop.id, confidence, joints, trust, self.skeleton, right=estimate.right)
                )
        return sorted(hands, key=lambda hand: -hand.confidence)

    def _first_sight(self, crop: HandCrop) -> _Estimate:
        """Tries both sides."""
        right, left = self._run([(crop, True, None), (crop, False, None)])
        evidence = (right.evidence + left.evidence + crop.right) / 2 + 3 * (right.fit - left.fit)
        chosen = right if evidence > 0 else left
        chosen.evidence, chosen.confidence = evidence, _confidence(crop, chosen)
        return chosen

    def _run(self, requests: Sequence[tuple[HandCrop, bool, _Estimate | None]]) -> list[_Estimate]:
        """One batch. The network knows right hands, so left ones go in and come out mirrored."""
        if not requests:
            return []
        size = len(requests)
        pixels = np.empty((size, 1, CROP_PIXELS, CROP_PIXELS), np.float32)
        previous = np.zeros((size, len(self.skeleton.joints), 3), np.float32)
        known, state = (
            np.zeros((size, 1), np.float32),
            np.zeros((size, self._state_size), np.float32),
        )
        for row, (crop, right, last) in enumerate(requests):
            pixels[row, 0] = crop.pixels if right else crop.pixels[:, ::-1]
            if last and self.recurrent:
                previous[row] = crop.cube.to_cube(last.joints) * (1 if right else MIRRORED)
                known[row], state[row] = 1, last.state
        poses, errors, sides, states = self.network(pixels, previous, known, state)
        fits, sides = self._judge(pixels) if self._judge else (fits_of(errors), sides)
        return [
            _Estimate(
                right,
                crop.cube.to_camera(poses[row] if right else poses[row] * MIRRORED),
                errors[row] * (CROP_METRES / 2),
                states[row],
                float(sides[row]) * (1 if right else -1),
                fits[row],
                crop.age,
            )
            for row, (crop, right, _) in enumerate(requests)
        ]


def _weighed(evidence: float, frame: float) -> float:
    """An ambiguous pose errs the same way in every frame, and must not wear down clear views."""
    if evidence * frame < 0:
        frame = math.copysign(max(abs(frame) - AMBIGUOUS * abs(evidence) / MOST_EVIDENCE, 0), frame)
    return evidence + frame / 4


def _confidence(crop: HandCrop, estimate: _Estimate) -> float:
    """Either network alone takes some heads and clutter for hands, but seldom the same ones."""
    return 0.5 + 0.5 * math.tanh((crop.presence + FIT_WEIGHT * estimate.fit) / 4)
