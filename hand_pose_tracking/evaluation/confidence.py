"""Whether a joint's confidence says anything about its error."""

import numpy as np

from hand_pose_tracking.errors import InputError
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.skeleton import MEDIAPIPE
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

SCENES, FRAMES = range(30, 38), 50
BURIED = 0.025
"""A joint farther than this behind the surface at its pixel is hidden."""
FEWEST = 5


def confidence_check(tracker: HandTracker) -> dict[str, float]:
    """The error of joints by quarter of confidence, and the confidence of seen and hidden ones."""
    if tracker.skeleton != MEDIAPIPE:
        raise InputError(f"This check needs MediaPipe's joints, not {tracker.skeleton.name}'s.")
    rows = []
    for seed in SCENES:
        tracker.reset()
        for frame in filmed(staged_scene(seed, FRAMES, 1, pace=0.4)):
            depth, truth = frame.depth, frame.joints[0]
            x, y = np.rint(depth.camera.project(truth)).astype(int).T
            surface = depth.pixels[y, x] * depth.unit
            hidden = (surface > 0) & (surface < truth[:, 2] - BURIED)
            for hand in tracker.update(depth.pixels, depth.camera, frame.stamp)[:1]:
                errors = 1000 * np.linalg.norm(hand.joints - truth, axis=1)
                rows.append([hand.joint_confidence, errors, hidden])
    confidence, error, buried = np.swapaxes(rows, 0, 1)
    quarters = np.array_split(error.ravel()[np.argsort(confidence, axis=None)], 4)
    # Joint by joint: knuckles are hidden more often than fingertips, and are easier either way.
    pairs = [
        (joint[state == 0].mean(), joint[state > 0].mean())
        for joint, state in zip(confidence.T, buried.T, strict=True)
        if FEWEST <= state.sum() <= len(state) - FEWEST
    ]
    figures = {f"quarter_{n}_mm": float(part.mean()) for n, part in enumerate(quarters, 1)}
    return figures | dict(zip(("seen", "hidden"), np.mean(pairs, axis=0).tolist(), strict=True))
