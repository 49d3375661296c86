"""The whole frame, at one angular resolution whatever the camera, as the detector sees it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage

NEAREST, FARTHEST = 0.1, 2.2
APART = 0.13
"""Places nearer to each other than this are one hand."""
_NEIGHBOURS = np.ones((5, 5), np.uint8)
_SURROUNDINGS = np.ones((9, 9), np.uint8)


@dataclass(frozen=True)
class Thumbnail:
    metres: np.ndarray
    """`FARTHEST` where there is nothing nearer."""
    camera: Camera

    @classmethod
    def of(cls, depth: DepthImage, focal: float) -> "Thumbnail":
        lens, (height, width) = depth.camera, depth.pixels.shape
        # Straightening a wide lens pushes the image's corners outwards.
        margin = 1.4 if lens.distortion else 1.0
        across, down = focal * margin / lens.fx, focal * margin / lens.fy
        size = (16 * math.ceil(width * across / 16), 16 * math.ceil(height * down / 16))
        cx = (size[0] - 1) / 2 + (lens.cx - (width - 1) / 2) * across
        cy = (size[1] - 1) / 2 + (lens.cy - (height - 1) / 2) * down
        return cls.through(depth, Camera(focal, focal, cx, cy), size)

    @classmethod
    def through(cls, depth: DepthImage, camera: Camera, size: tuple[int, int]) -> "Thumbnail":
        metres = depth.millimetres(camera.rays, size) / 1000
        np.copyto(metres, FARTHEST, where=~((metres > NEAREST) & (metres < FARTHEST)))
        return cls(metres, camera)

    def channels(self) -> np.ndarray:
        """(3, H, W): nearness, which gives the scale, and steps to nearer and farther surfaces."""
        behind = self.metres - cv2.erode(self.metres, _NEIGHBOURS)
        before = cv2.dilate(self.metres, _SURROUNDINGS) - self.metres
        nearness = np.log(FARTHEST / self.metres)
        return np.stack([nearness, 2 * behind / (behind + 0.06), 2 * before / (before + 0.15)])

    def points(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The surface points under cells of the detector's output."""
        rows, columns = 2 * rows, 2 * columns
        return self.camera.unproject(np.stack([columns, rows, self.metres[rows, columns]], -1))

    def places(self, logits: np.ndarray, least: float, most: int) -> list[np.ndarray]:
        """Up to `most` separate points whose logit is over `least`, best first."""
        rows, columns = np.nonzero((logits > least) & (self.metres[::2, ::2] < FARTHEST))
        points = self.points(rows, columns)[np.argsort(-logits[rows, columns], kind="stable")]
        places: list[np.ndarray] = []
        while len(points) and len(places) < most:
            places.append(points[0])
            points = points[((points - points[0]) ** 2).sum(1) > APART**2]
        return places
