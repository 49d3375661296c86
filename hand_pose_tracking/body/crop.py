"""A torso, and the planes that a body network sees around it."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from hand_pose_tracking.core.images import halved
from hand_pose_tracking.core.skeleton import ELBOWS, HIPS, SHOULDERS

CROP_TORSOS = 3.2
"""A crop's side, in torso heights: room for a stretched arm in every direction."""
NECK_IN_CROP = np.array([0.5, 0.375])
MEAN_COLOUR, COLOUR_SPREAD = (124, 116, 104), 58


@dataclass(frozen=True)
class Torso:
    neck: np.ndarray
    """The pixel between the shoulders."""
    size: float
    """Its height in pixels."""

    @classmethod
    def of_box(cls, left: float, top: float, right: float, bottom: float) -> "Torso":
        return cls(np.array([(left + right) / 2, top], float), float(bottom - top))

    @classmethod
    def of_joints(cls, joints: np.ndarray) -> "Torso | None":
        """From labels, of which some may be NaN. The least foreshortened limb gives the size."""
        neck = joints[SHOULDERS].mean(0)
        if np.isnan(neck).any():
            return None
        spine, shoulders = math.dist(neck, joints[HIPS].mean(0)), math.dist(*joints[SHOULDERS])
        arms = np.linalg.norm(joints[SHOULDERS] - joints[ELBOWS], axis=1).mean()
        size = float(np.nanmax([0.92 * spine, 1.15 * shoulders, 1.35 * arms]))
        return cls(neck, size) if size > 8 else None

    def apart(self, other: "Torso") -> float:
        """Between the necks, in heights of the larger."""
        return math.dist(self.neck, other.neck) / max(self.size, other.size)

    def to_crop(self, pixels: int, angle: float = 0.0, *, mirror: bool = False) -> np.ndarray:
        """The 2x3 transform from the image into a square crop."""
        scale = pixels / (CROP_TORSOS * self.size)
        cosine, sine, flip = math.cos(angle), math.sin(angle), -1 if mirror else 1
        linear = scale * np.array([[flip * cosine, -flip * sine], [sine, cosine]])
        return np.column_stack([linear, NECK_IN_CROP * pixels - 0.5 - linear @ self.neck])


def moved(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ transform[:, :2].T + transform[:, 2]


def planes(
    rgb: np.ndarray,
    motion: np.ndarray,
    transform: np.ndarray,
    size: tuple[int, int],
    *,
    focus: np.ndarray | None,
) -> np.ndarray:
    """(3 + C + 1, H, W): colour, the motion feature, and a spot on the neck of the person meant."""
    channels = motion.shape[2]
    result = np.empty((4 + channels, size[1], size[0]), np.float32)
    colour = _warp(rgb, rgb.shape, transform, size, MEAN_COLOUR)
    for plane, values, mean in zip(result, cv2.split(colour), MEAN_COLOUR, strict=False):
        cv2.addWeighted(
            values, 1 / COLOUR_SPREAD, values, 0, -mean / COLOUR_SPREAD, plane, cv2.CV_32F
        )
    if channels:
        feature = _warp(motion, rgb.shape, transform, size, (0, 0, 0)).reshape(*size[::-1], -1)
        # Flow is a length: it turns and scales with the crop.
        linear = (transform[:, :2] * rgb.shape[1] / motion.shape[1]).astype(np.float32)
        if channels == 2:
            feature = feature @ linear.T
        elif channels == 1:
            feature *= math.hypot(*linear[0])
        result[3:-1] = feature.transpose(2, 0, 1)
    result[-1] = 0 if focus is None else focus
    return result


def _warp(
    image: np.ndarray,
    frame: tuple[int, ...],
    transform: np.ndarray,
    size: tuple[int, int],
    border: tuple[int, int, int],
) -> np.ndarray:
    """Warps an image that covers the `frame` to which `transform` applies, at any resolution."""
    step = np.array([frame[1] / image.shape[1], frame[0] / image.shape[0]])
    while math.hypot(*transform[0, :2]) * step[0] < 0.62 and min(image.shape[:2]) > 3:
        image, step = halved(image), 2 * step
    own = np.column_stack([transform[:, :2] * step, moved(transform, (step - 1) / 2)])
    return cv2.warpAffine(image, own, size, borderValue=border)


@cache
def spot(pixels: int) -> np.ndarray:
    """The focus of a square crop."""
    x, y = (np.arange(pixels) + 0.5) / pixels - NECK_IN_CROP[:, None]
    return 3 * np.exp(-(x**2 + y[:, None] ** 2) / (2 * 0.13**2)).astype(np.float32)
