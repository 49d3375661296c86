"""Both stages behind one call."""

from pathlib import Path

import numpy as np

from hand_pose_tracking.camera import Camera
from hand_pose_tracking.errors import require_count
from hand_pose_tracking.hands.estimator import Hand, HandEstimator
from hand_pose_tracking.hands.finder import HandFinder
from hand_pose_tracking.images import DepthImage
from hand_pose_tracking.inference.runner import pick_device


class HandTracker:
    """Follows hands through the depth frames of one camera."""

    def __init__(
        self,
        model: str | Path = "dense_rnn",
        *,
        device: str = "auto",
        threads: int = 1,
        max_hands: int = 2,
    ) -> None:
        require_count(threads=threads, max_hands=max_hands)
        self.device = pick_device(device)
        self.estimator = HandEstimator(model, device=self.device, threads=threads)
        self.finder = HandFinder(device=self.device, threads=threads, max_hands=max_hands)
        self.skeleton = self.estimator.skeleton

    def update(
        self, depth: np.ndarray, camera: Camera, stamp: float, *, unit: float | None = None
    ) -> list[Hand]:
        """The hands in a frame, the most confident first.

        `depth` is uint16 millimetres or float metres, unless `unit` gives the metres per count.
        `stamp` is in seconds; when it goes back, or jumps by over 1.5, tracking starts anew.
        """
        crops = self.finder.update(DepthImage.checked(depth, camera, unit), stamp)
        return self.estimator.update(crops, stamp)

    def reset(self) -> None:
        self.finder.reset()
        self.estimator.reset()
