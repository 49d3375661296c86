"""Tells sides, and hands from other things, by the errors that `dense_rnn` expects of a crop."""

import numpy as np

from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.crop import CROP_METRES
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

USUAL_ERROR = 0.0075
"""What it expects of a clear hand, in metres. Of other things it expects several times that."""
FIT_WEIGHT = 8.0
"""A unit of fit says as much as this many units of the locator's logit."""


class Judge:
    def __init__(self, device: str, threads: int) -> None:
        weights = open_weights("dense_rnn")
        self._network = load(weights, device, threads)
        self._blank_shapes = (
            (len(MEDIAPIPE.joints), 3),
            (1,),
            (weights.preprocessing["state_size"],),
        )

    def __call__(self, crops: np.ndarray) -> tuple[list[float], np.ndarray]:
        """For crops (N, 1, H, W): their fits as right hands, and the logits of their being so."""
        blanks = (np.zeros((len(crops), *shape), np.float32) for shape in self._blank_shapes)
        _, errors, sides, _ = self._network(crops, *blanks)
        return fits_of(errors), sides


def fits_of(errors: np.ndarray) -> list[float]:
    """The log of the usual error over the mean of each row, which is in cube coordinates."""
    return np.log(2 * USUAL_ERROR / CROP_METRES * errors.shape[1] / errors.sum(1)).tolist()
