"""Joint errors of predicted hands, with misses counted."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import MEDIAPIPE, Skeleton

ANOTHER_HAND = 0.15
"""A tracker's hand farther than this from a true one, over all joints, is not that hand."""
THRESHOLDS_MM = np.arange(0, 81, 2)
WORST_KEPT = 8
# Other skeletons' joints as means of MediaPipe's. Labelling conventions differ by millimetres.
STAND_INS = {
    "palm": ["wrist", "middle_mcp"],
    "wrist_ulnar": ["wrist"],
    "wrist_radial": ["wrist"],
    "thumb_root": ["thumb_mcp"],
    "thumb_middle": ["thumb_ip"],
    **{f"{finger}_root": [f"{finger}_mcp"] for finger in ("index", "middle", "ring", "little")},
    **{f"{finger}_middle": [f"{finger}_pip"] for finger in ("index", "middle", "ring", "little")},
}

Predictor = Callable[[LabelledFrame], Sequence[np.ndarray]]


@cache
def conversion(given: Skeleton, wanted: Skeleton) -> np.ndarray:
    """The matrix that takes one skeleton's joints to another's."""
    if given != wanted and given != MEDIAPIPE:
        raise InputError(
            f"The model has the skeleton {given.name} and the data {wanted.name}. "
            "Use matching data."
        )
    rows = [[name] if name in given.joints else STAND_INS[name] for name in wanted.joints]
    return np.array([[names.count(joint) / len(names) for joint in given.joints] for names in rows])


@dataclass(order=True)
class Example:
    error_mm: float
    frame: int
    truth: np.ndarray = field(compare=False)
    prediction: np.ndarray = field(compare=False)
    depth: DepthImage | None = field(compare=False)


class HandScores:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, self.frames, self.extra = skeleton, 0, 0
        self.errors: list[np.ndarray] = []
        """For each true hand, its joints' errors in millimetres; infinite if it was missed."""
        self.worst: list[Example] = []

    def add(
        self,
        truths: np.ndarray,
        predictions: Sequence[np.ndarray],
        depth: DepthImage | None = None,
        farthest: float = ANOTHER_HAND,
    ) -> None:
        """Scores one frame. Labels decide only which of a tracker's hands goes with which."""
        predicted = np.reshape(predictions, (-1, len(self.skeleton.joints), 3))
        predicted = predicted[np.isfinite(predicted).all((1, 2))]
        distances = np.linalg.norm(truths[:, None] - predicted, axis=3) * 1000
        pairs = zip(*linear_sum_assignment(distances.mean(2)), strict=True)
        matches = {
            true: own for true, own in pairs if distances[true, own].mean() <= farthest * 1000
        }
        for true, joints in enumerate(truths):
            if true not in matches:
                self.errors.append(np.full(len(joints), np.inf))
                continue
            self.errors.append(errors := distances[true, matches[true]])
            example = Example(
                float(errors.mean()), self.frames, joints, predicted[matches[true]], depth
            )
            (heapq.heappush if len(self.worst) < WORST_KEPT else heapq.heappushpop)(
                self.worst, example
            )
        self.frames += 1
        self.extra += len(predicted) - len(matches)

    def summary(self) -> dict[str, Any]:
        """Errors are over the hands that were found. On the success curves a miss is a failure."""
        if not self.errors:
            raise InputError("The data has no labelled hand to score.")
        errors = np.array(self.errors)
        found = errors[np.isfinite(errors[:, 0])]

        def figures(columns: object) -> dict[str, float | None]:
            part = found[:, columns]  # type: ignore[index]
            means = (part.mean(), part.max(1).mean(), part.max()) if len(found) else (None,) * 3
            return dict(
                zip(
                    ("mean_mm", "max_mm", "worst_mm"),
                    (m and round(float(m), 3) for m in means),
                    strict=True,
                )
            )

        def curve(values: np.ndarray) -> list[float]:
            return (100 * (values[:, None] <= THRESHOLDS_MM).mean(0)).round(2).tolist()

        parts = np.array(self.skeleton.parts)
        return {
            "skeleton": self.skeleton.name,
            "frames": self.frames,
            "hands": len(errors),
            "missed": len(errors) - len(found),
            "extra": self.extra,
            **figures(slice(None)),
            "fingers": {
                part: figures(parts == part) for part in dict.fromkeys(self.skeleton.parts)
            },
            "joints": {name: figures([joint]) for joint, name in enumerate(self.skeleton.joints)},
            "success": {
                "thresholds_mm": THRESHOLDS_MM.tolist(),
                "mean": curve(errors.mean(1)),
                "max": curve(errors.max(1)),
            },
        }


def score(frames: Iterable[LabelledFrame], predict: Predictor, skeleton: Skeleton) -> HandScores:
    scores = HandScores(skeleton)
    for frame in frames:
        scores.add(frame.joints, predict(frame), frame.depth)
    return scores
