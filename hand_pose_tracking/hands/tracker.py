"""Both stages behind one call."""

from pathlib import Path

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.errors import InputError, require_count, require_probability
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.hands.detect.finder import MIN_PRESENCE, HandFinder
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.track import MIN_CONFIDENCE, HandEstimator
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
        min_confidence: float = MIN_CONFIDENCE,
        min_presence: float = MIN_PRESENCE,
        detector: str | Path = "hand_detector",
        locator: str | Path = "hand_locator",
        color_detector: str | Path = "hand_color_detector",
        keypoints: str | Path = "hand_keypoints",
        predict_seconds: float = 0.0,
    ) -> None:
        require_count(threads=threads, max_hands=max_hands)
        require_probability(min_confidence=min_confidence, min_presence=min_presence)
        if not predict_seconds >= 0:
            raise InputError(f"predict_seconds must be 0 or more, not {predict_seconds!r}.")
        self.device = pick_device(device)
        self.estimator = HandEstimator(
            model,
            device=self.device,
            threads=threads,
            min_confidence=min_confidence,
            predict_seconds=predict_seconds,
        )
        self.finder = HandFinder(
            model,
            device=self.device,
            threads=threads,
            max_hands=max_hands,
            min_presence=min_presence,
            detector=detector,
            locator=locator,
            color_detector=color_detector,
            keypoints=keypoints,
            predict_seconds=predict_seconds,
        )
        self.skeleton = self.estimator.skeleton

    def update(
        self,
        depth: np.ndarray,
        camera: Camera,
        stamp: float,
        *,
        unit: float | None = None,
        color: np.ndarray | None = None,
        color_camera: Camera | None = None,
        depth_to_color: np.ndarray | None = None,
    ) -> list[Hand]:
        """The hands in a frame, the most confident first.

        `depth` is uint16 millimetres or float metres, unless `unit` gives the metres per count.
        `stamp` is in seconds; when it goes back, or jumps by over 1.5, tracking starts anew.
        `color` is uint8 RGB of the depth's view, at any resolution; or of another camera's, with
        its `color_camera` and the 4x4 transform `depth_to_color`.
        """
        image, colour = DepthImage.checked(depth, camera, unit), None
        if color is not None:
            colour = ColourImage.beside(image, color, color_camera, depth_to_color)
        crops = self.finder.update(image, stamp, colour)
        return self.estimator.update(crops, stamp)

    def reset(self) -> None:
        self.finder.reset()
        self.estimator.reset()
