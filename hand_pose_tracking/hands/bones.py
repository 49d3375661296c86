"""Bone lengths, learned over a track and imposed on its joints."""

import cv2
import numpy as np

from hand_pose_tracking.core.skeleton import Skeleton

HALF_LIFE = 8.0
"""Seconds in which a frame's say halves, so that a bad start wears off."""


class BoneLengths:
    def __init__(self, skeleton: Skeleton) -> None:
        parents, children = np.array(skeleton.bones).T
        joints = np.eye(len(skeleton.joints))
        self._ends = joints[children] - joints[parents]
        self._lengths, self._weights = np.zeros((2, len(parents)))
        self._slack = 1e-6 * np.eye(len(parents))

    def imposed(self, joints: np.ndarray, errors: np.ndarray, interval: float) -> np.ndarray:
        """Learns from a frame, then moves its joints to fit, the doubtful ones most."""
        bones = self._ends @ joints
        lengths = np.sqrt((bones * bones).sum(1)) + 1e-9
        give = self._ends * np.square(errors, dtype=float)
        coupling = give @ self._ends.T
        # A clear view counts far more than a poor one.
        weights = coupling.diagonal() ** -2
        self._weights = 0.5 ** (interval / HALF_LIFE) * self._weights + weights
        self._lengths += weights / self._weights * (lengths - self._lengths)
        # One step of weighted least squares, with a constraint for each bone.
        directions = bones / lengths[:, None]
        system = coupling * (directions @ directions.T + self._slack)
        pulls = cv2.solve(system, (self._lengths - lengths)[:, None])[1]
        return joints + give.T @ (directions * pulls)
