"""Jitter on a still rendered hand, and lag on a moving one."""

import numpy as np

from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.evaluation.hand_scores import conversion
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

SCENES, FRAMES, SETTLING = range(20, 28), 50, 10


def steadiness(tracker: HandTracker) -> dict[str, float]:
    """Jitter is a joint's mean distance from its own mean, under fresh sensor noise in each frame.

    Lag is the delay that best explains the errors of a moving hand by its velocity.
    """
    jitters, errors, velocities, missed = [], [], [], 0
    for seed in SCENES:
        for pace in (1e9, 0.6):
            tracker.reset()
            frames = list(filmed(staged_scene(seed, FRAMES, 1, pace=pace)))
            found = [tracker.update(f.depth.pixels, f.depth.camera, f.stamp) for f in frames]
            kept = [n for n in range(SETTLING, FRAMES) if found[n]]
            missed += FRAMES - SETTLING - len(kept)
            if not kept:
                continue
            truth = conversion(MEDIAPIPE, tracker.skeleton) @ [frame.joints[0] for frame in frames]
            miss = np.array([found[n][0].joints for n in kept]) - truth[kept]
            miss -= miss.mean(0)
            if pace > 1:
                jitters.append(1000 * np.linalg.norm(miss, axis=2).mean())
            else:
                errors.append(miss)
                velocities.append(np.gradient(truth, axis=0)[kept])
    error, velocity = np.concatenate(errors), np.concatenate(velocities)
    return {
        "jitter_mm": float(np.mean(jitters)),
        "worst_scene_mm": float(np.max(jitters)),
        "lag_frames": float(-(error * velocity).sum() / (velocity**2).sum()),
        "missed": missed,
    }
