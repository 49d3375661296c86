"""Where scored hands come from: a tracker that sees no labels, or a file."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.datasets.published import Published, in_metres
from hand_pose_tracking.datasets.tables import read_joints
from hand_pose_tracking.evaluation.hand_scores import HandScores, Predictor, conversion
from hand_pose_tracking.hands.hand import Hand


def blind(track: Callable[[DepthImage, float], list[Hand]], skeleton: Skeleton) -> Predictor:
    """Gives a tracker nothing but depth and time."""

    def predict(frame: LabelledFrame) -> list[np.ndarray]:
        hands = track(frame.depth, frame.stream_stamp)
        return [conversion(hand.skeleton, skeleton) @ hand.joints for hand in hands]

    return predict


def from_jsonl(path: Path, skeleton: Skeleton) -> Predictor:
    """What `hand-pose track` wrote. A frame that is not in it is missed."""
    with reading(path, "the .jsonl of `hand-pose track`"), path.open(encoding="utf-8-sig") as file:
        lines = [json.loads(line) for line in file if line.strip()]
        stamps = np.array([line["stamp"] for line in lines])
        hands = [
            [np.reshape(hand["joints"], (len(skeleton.joints), 3)) for hand in line["hands"]]
            for line in lines
        ]
        with_hands = stamps[[bool(each) for each in hands]]
    if len(set(with_hands)) < len(with_hands):
        raise InputError(f"{path} has several lines of hands with one stamp. Track it again.")

    def predict(frame: LabelledFrame) -> list[np.ndarray]:
        return [
            hand
            for row in np.flatnonzero(np.abs(stamps - frame.stamp) < 1e-3)
            for hand in hands[row]
        ]

    return predict


def score_table(path: Path, data: Published, frames: int | None) -> HandScores:
    """Scores a line of u, v, depth in mm for each frame, as papers publish. NaN is a miss."""
    predictions = in_metres(read_joints(path, len(data.skeleton.joints))[1], data.camera)[:frames]
    if len(predictions) != len(data.joints):
        raise InputError(
            f"{path} has {len(predictions)} frames, and the labels {len(data.joints)}."
        )
    scores = HandScores(data.skeleton)
    for truth, prediction in zip(data.joints, predictions, strict=True):
        scores.add(truth[None], [prediction], farthest=np.inf)
    for example in scores.worst:
        if (image := data.images[example.frame]).exists():
            example.depth = DepthImage(data.read(image), 0.001, data.camera)
    return scores
