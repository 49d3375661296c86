"""The metric cube around a hand, and the normalised crop that is cut from it (III-A2)."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from hand_pose_tracking.core.geometry import axes_towards
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.inference.weights import Weights

CROP_PIXELS = 128
CROP_METRES = 0.26
"""What pose networks are trained with. Tracking takes both from the weights."""
MIRRORED = np.array([-1.0, 1.0, 1.0])
UP = np.array([0.0, -1.0, 0.0])


def crop_geometry(weights: Weights) -> tuple[int, float]:
    """The pixels and metres along the side of a network's crops."""
    return weights.preprocessing["crop_pixels"], weights.preprocessing["crop_metres"]


@dataclass(frozen=True)
class Cube:
    """A cube that faces the camera.

    Its crop is what a camera would see that had turned to look at the centre, so a hand looks the
    same at any distance and focal length, and anywhere in the image. Cube coordinates are the
    crop's column, row and depth, each from -1 to 1.
    """

    centre: np.ndarray
    rotation: np.ndarray
    """The cube's axes as columns; the third points from the camera to the centre."""
    edge: float

    @classmethod
    def around(cls, centre: np.ndarray, up: np.ndarray, edge: float) -> "Cube":
        """The cube at `centre`, rolled so that the direction `up` points up in its crop."""
        return cls(centre, np.array(axes_towards(centre.tolist(), up.tolist())), edge)

    def crop(self, depth: DepthImage, size: int) -> np.ndarray:
        """(size, size) depths from -1 at the front to 1 at the rear and where there is none."""
        distance, half = math.hypot(*self.centre.tolist()), self.edge * 500
        step = half * self.edge / (size * distance)
        first = -step * (size - 1) / 2
        rays = self.rotation @ np.array([[step, 0, first], [0, step, first], [0, 0, half]])
        raw = depth.millimetres(rays, (size, size))
        # Depth is measured along the real camera's axis, and wanted along the cube's.
        crop = raw / (rays[2].astype(np.float32) @ _pixels(size)).reshape(size, size)
        crop -= 2 * distance / self.edge
        least = (raw > 0).astype(np.float32) * -2 + 1
        return cv2.threshold(np.fmax(crop, least, out=crop), 1, 0, cv2.THRESH_TRUNC)[1]

    def to_cube(self, points: np.ndarray) -> np.ndarray:
        """Cube coordinates of points (N, 3) in the camera's frame."""
        distance = math.hypot(*self.centre.tolist())
        local = points @ self.rotation
        local[:, :2] *= distance / np.maximum(local[:, 2:], 0.01)
        local[:, 2] -= distance
        return local * (2 / self.edge)

    def to_camera(self, coordinates: np.ndarray) -> np.ndarray:
        """The inverse of `to_cube`."""
        distance = math.hypot(*self.centre.tolist())
        local = coordinates.astype(float) * (self.edge / 2)
        local[:, 2] += distance
        local[:, :2] *= local[:, 2:] / distance
        return local @ self.rotation.T


@dataclass(frozen=True)
class HandCrop:
    id: int
    """Lasts only until the first frame without this hand."""
    age: int
    """Crops of this hand before this one."""
    presence: float
    """The logit of there being a hand."""
    right: float
    """The logit, from this frame alone, of its being a right hand."""
    cube: Cube
    pixels: np.ndarray
    """Square, float32 from -1 to 1."""
    keypoints: np.ndarray | None = None
    """(21, 4) float32 from colour, if it showed the hand: cube coordinates and expected error."""
    truncated: bool = False
    """Whether the image's edge runs through the hand."""


@cache
def _pixels(size: int) -> np.ndarray:
    rows, columns = np.indices((size, size)).reshape(2, -1)
    return np.stack([columns, rows, np.ones(size * size)]).astype(np.float32)
