"""The metric cube around a hand, and the normalised crop that is cut from it (III-A2)."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from hand_pose_tracking.images import DepthImage

CROP_PIXELS = 128
CROP_METRES = 0.26
LOOK_PIXELS = 48
LOOK_METRES = 0.36
"""The coarser and wider crop by which a hand is found and followed."""
MIRRORED = np.array([-1.0, 1.0, 1.0])
UP = np.array([0.0, -1.0, 0.0])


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
        return cls(centre, axes_towards(centre, up), edge)

    def crop(self, depth: DepthImage, size: int) -> np.ndarray:
        """(size, size) depths from -1 at the front to 1 at the rear and where there is none."""
        distance, middle = math.hypot(*self.centre), (size - 1) / 2
        focal = size * distance / self.edge
        view = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
        raw = depth.camera.resample(depth.pixels, view, self.rotation, (size, size))
        # Depth is measured along the real camera's axis, and wanted along the cube's.
        slope = self.rotation[2] * (1 / focal, 1 / focal, 1) * (self.edge / 2 / depth.unit)
        crop = raw / (slope.astype(np.float32) @ _centred_pixels(size)).reshape(size, size)
        crop -= 2 * distance / self.edge
        np.copyto(crop, 1, where=~(raw > 0))
        cv2.threshold(crop, 1, 0, cv2.THRESH_TRUNC, dst=crop)
        return np.maximum(crop, -1, out=crop)

    def to_cube(self, points: np.ndarray) -> np.ndarray:
        """Cube coordinates of points (N, 3) in the camera's frame."""
        distance = math.hypot(*self.centre)
        local = points @ self.rotation
        local[:, :2] *= distance / np.maximum(local[:, 2:], 0.01)
        local[:, 2] -= distance
        return local * (2 / self.edge)

    def to_camera(self, coordinates: np.ndarray) -> np.ndarray:
        """The inverse of `to_cube`."""
        distance = math.hypot(*self.centre)
        local = coordinates.astype(float) * (self.edge / 2)
        local[:, 2] += distance
        local[:, :2] *= local[:, 2:] / distance
        return local @ self.rotation.T


def axes_towards(forward: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The axes, as columns, of an optical frame with this z, and its -y nearest to `up`."""
    # Scalar arithmetic: numpy's overhead on three numbers is ten times the work.
    zx, zy, zz = (forward / math.hypot(*forward)).tolist()
    ux, uy, uz = up.tolist()
    along = ux * zx + uy * zy + uz * zz
    yx, yy, yz = along * zx - ux + 1e-12, along * zy - uy + 1e-11, along * zz - uz
    length = math.hypot(yx, yy, yz)
    yx, yy, yz = yx / length, yy / length, yz / length
    xx, xy, xz = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
    return np.array([[xx, yx, zx], [xy, yy, zy], [xz, yz, zz]])


@cache
def _centred_pixels(size: int) -> np.ndarray:
    rows, columns = np.indices((size, size)).reshape(2, -1) - (size - 1) / 2
    return np.stack([columns, rows, np.ones(size * size)]).astype(np.float32)
