"""The percentage of correct keypoints, by FLIC's protocol and on COCO's single people."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from hand_pose_tracking.body.motion import MotionMeter
from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS
from hand_pose_tracking.datasets.bodies import People, people_of
from hand_pose_tracking.datasets.source import Source

THRESHOLDS = np.arange(21) / 100
PARTS = {"nose": slice(0, 1), "shoulder": SHOULDERS, "elbow": ELBOWS, "wrist": WRISTS, "hip": HIPS}
SMALLEST_TORSO = 0.1
"""In image heights, for the COCO score."""
PUBLISHED_JOINTS = [10, 0, 3, 1, 4, 2, 5, 6, 7]
"""Where a FLIC predictions file, 2 x 11 x people, keeps ours."""


def facing(joints: np.ndarray) -> np.ndarray:
    """Swaps the arms of people (N, 9, 2) whose whole left arm lies left of their right one."""
    turned = np.asarray((joints[:, 1:7:2, 0] < joints[:, 2:7:2, 0]).all(1))
    return np.where(turned[:, None, None], joints[:, [0, 2, 1, 4, 3, 6, 5, 7, 8]], joints)


def pck(
    truth: np.ndarray, predictions: np.ndarray, scored: np.ndarray | bool = True
) -> dict[str, Any]:
    """Distances are over that from the left shoulder to the right hip. NaN is wrong."""
    scale = np.linalg.norm(truth[:, 1] - truth[:, 8], axis=1)
    errors = np.linalg.norm(predictions - truth, axis=2) / np.maximum(scale, 1e-9)[:, None]
    labelled = np.isfinite(truth[..., 0]) & np.isfinite(scale)[:, None] & scored
    curves = {
        name: (100 * (errors[:, part][labelled[:, part]][:, None] <= THRESHOLDS).mean(0))
        .round(2)
        .tolist()
        for name, part in PARTS.items()
        if labelled[:, part].any()
    }
    if not curves:
        raise InputError("Nobody in the data has a labelled left shoulder and right hip.")
    return {
        "people": len(truth),
        "missed": int(np.isnan(predictions).all((1, 2)).sum()),
        "within_0.1": {name: curve[10] for name, curve in curves.items()},
        "within_0.2": {name: curve[20] for name, curve in curves.items()},
        "curves": {"thresholds": THRESHOLDS.tolist(), **curves},
    }


def score_bodies(
    images: Iterable[People], tracker: BodyTracker, *, torso_given: bool, swap: bool
) -> dict[str, Any]:
    """Without the torso, each labelled person is scored by the found one whose neck is nearest."""
    truths, predictions = [], []
    for image in images:
        motion, found = tracker.meter.between(image.rgb, image.other), None
        for joints, torso in zip(image.joints, image.torsos(), strict=True):
            if torso is None:
                continue
            if torso_given or found is None:
                tracker.estimator.reset()
                found = tracker.estimator.update(
                    image.rgb, motion, 0.0, torso if torso_given else None
                )
            distances = [
                np.linalg.norm(body.pixels[SHOULDERS].mean(0) - torso.neck) for body in found
            ]
            truths.append(joints)
            predictions.append(found[np.argmin(distances)].pixels if found else joints * np.nan)
    pair = [np.reshape(joints, (-1, 9, 2)) for joints in (truths, predictions)]
    return pck(*(map(facing, pair) if swap else pair))


def coco_score(images: Iterable[People], tracker: BodyTracker) -> dict[str, Any]:
    """Of images with one labelled person of some size: a reset tracker's first body."""
    truths, predictions, hidden = [], [], []
    for image in images:
        if len(image.joints) != 1:
            continue
        (joints,) = image.joints
        spine = np.linalg.norm(joints[SHOULDERS].mean(0) - joints[HIPS].mean(0))
        if spine >= SMALLEST_TORSO * len(image.rgb):
            tracker.reset()
            found = tracker.update(image.rgb, 0.0)
            truths.append(joints)
            hidden.append(np.zeros(9, bool) if image.hidden is None else image.hidden[0])
            predictions.append(found[0].pixels if found else joints * np.nan)
    truth, predicted = (np.reshape(joints, (-1, 9, 2)) for joints in (truths, predictions))
    return pck(truth, predicted, ~np.array(hidden, bool).reshape(-1, 9))


def motion_ablation(source: Source, tracker: BodyTracker) -> dict[str, Any]:
    """The scores of one model, with the torso given, for each way of measuring its motion."""
    own, results = tracker.meter.settings, {}
    for name, settings in {
        "as trained": own,
        "withheld": own,
        "offset -1": replace(own, offset=-1),
        "offset -10": replace(own, offset=-10),
        "camera compensated": replace(own, compensate=True),
    }.items():
        tracker.meter, images = MotionMeter(settings), people_of(source, settings.offset)
        if name == "withheld":
            images = (replace(image, other=None) for image in images)
        results[name] = score_bodies(images, tracker, torso_given=True, swap=source.name == "flic")
    tracker.meter = MotionMeter(own)
    return results


def score_flic_file(path: Path, truth: np.ndarray) -> dict[str, Any]:
    """Such files are made for the swapped truth, and are scored as they are stored."""
    with reading(path, "FLIC predictions: `pred`, 2 x 11 x people"):
        predictions = loadmat(path)["pred"].T[:, PUBLISHED_JOINTS] - 1.0
    if len(predictions) != len(truth):
        raise InputError(f"{path} has {len(predictions)} people, and the labels {len(truth)}.")
    return pck(facing(truth), predictions)


def false_alarms(images: Iterable[People], tracker: BodyTracker) -> dict[str, int]:
    """How many pictures without people, each taken as a first frame, give a body."""
    found = []
    for image in images:
        tracker.reset()
        found.append(bool(tracker.update(image.rgb, 0.0)))
    return {"pictures": len(found), "with_a_body": sum(found)}
