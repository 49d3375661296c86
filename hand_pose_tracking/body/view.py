"""A frame as the stages see it: turned so that people stand upright."""

import cv2
import numpy as np

from hand_pose_tracking.body.crop import moved, planes
from hand_pose_tracking.core.errors import InputError

# Clockwise turns, as what they do to a pixel's column and row.
TURNS = {
    0: ((1, 0), (0, 1)),
    90: ((0, -1), (1, 0)),
    180: ((-1, 0), (0, -1)),
    270: ((0, 1), (-1, 0)),
}


def check_rotation(rotation: int) -> None:
    if rotation not in tuple(TURNS):
        raise InputError(
            f"The rotation must be 0, 90, 180 or 270, not {rotation!r}: the degrees clockwise by "
            "which the image must be turned for people to stand upright."
        )


def turn_of(rgb: np.ndarray, rotation: int) -> np.ndarray:
    """The 2x3 transform from an image's pixels to upright ones."""
    linear = np.array(TURNS[rotation], float)
    return np.column_stack([linear, -np.minimum(linear @ np.subtract(rgb.shape[1::-1], 1), 0)])


class View:
    """The turn is part of each crop's transform, so no whole image is ever turned."""

    def __init__(self, rgb: np.ndarray, feature: np.ndarray, rotation: int = 0) -> None:
        self.rgb, self.feature = rgb, feature
        self.from_image = turn_of(rgb, rotation)
        self.size = np.abs(self.from_image[:, :2] @ rgb.shape[1::-1])
        """Upright: width and height."""
        self.to_image = cv2.invertAffineTransform(self.from_image)

    def transform(self, upright: np.ndarray) -> np.ndarray:
        """The transform of the image's pixels that does what `upright` does to upright ones."""
        linear, shift = self.from_image[:, :2], self.from_image[:, 2]
        return np.column_stack([upright[:, :2] @ linear, moved(upright, shift)])

    def planes(
        self, transform: np.ndarray, size: tuple[int, int], focus: np.ndarray | None
    ) -> np.ndarray:
        return planes(self.rgb, self.feature, self.transform(transform), size, focus=focus)

    def inside(self, pixels: np.ndarray) -> np.ndarray:
        """How far each of these pixels is from the nearest edge; negative beyond it."""
        return np.asarray(np.minimum(pixels, self.size - 1 - pixels).min(-1))
