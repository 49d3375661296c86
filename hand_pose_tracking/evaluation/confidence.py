"""Whether a joint's confidence says anything about its error."""

from itertools import islice

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.evaluation.hand_scores import ANOTHER_HAND
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.synthetic.generate import CLIP_FRAMES, close_ups

SEED, CLIPS = 2000, 60
BURIED = 0.025
"""A joint farther than this behind the surface at its pixel is hidden."""


def confidence_check(tracker: HandTracker) -> dict[str, float]:
    """The error of joints by quarter of confidence, and the confidence of seen and hidden ones."""
    if tracker.skeleton != MEDIAPIPE:
        raise InputError(f"This check needs MediaPipe's joints, not {tracker.skeleton.name}'s.")
    rows = []
    tracker.reset()
    for number, frame in enumerate(islice(close_ups(SEED, moving=True), CLIPS * CLIP_FRAMES)):
        depth, truth = frame.depth, frame.joints[0]
        pixels = np.rint(depth.camera.project(truth)).astype(int)
        x, y = pixels.clip(0, len(depth.pixels) - 1).T
        surface = depth.pixels[y, x] * depth.unit
        hidden = (surface > 0) & (surface < truth[:, 2] - BURIED)
        for hand in tracker.update(depth.pixels, depth.camera, number % CLIP_FRAMES / 30):
            errors = np.linalg.norm(hand.joints - truth, axis=1)
            if errors.mean() < ANOTHER_HAND:
                rows.append([hand.joint_confidence, 1000 * errors, hidden])
    confidence, error, buried = np.swapaxes(rows, 0, 1)
    quarters = np.array_split(error.ravel()[np.argsort(confidence, axis=None)], 4)
    figures = {f"quarter_{n}_mm": float(part.mean()) for n, part in enumerate(quarters, 1)}
    return figures | {
        "seen": float(confidence[buried == 0].mean()),
        "hidden": float(confidence[buried > 0].mean()),
    }
