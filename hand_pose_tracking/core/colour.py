"""A colour image, and where its camera stands beside the depth camera."""

from dataclasses import dataclass

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage, checked_colour, same_shape

FARTHEST_APART = 0.5
"""Metres between the two cameras."""


@dataclass(frozen=True)
class ColourImage:
    pixels: np.ndarray
    """uint8 RGB."""
    camera: Camera
    from_depth: np.ndarray
    """(4, 4): takes points from the depth camera's optical frame into this one's."""

    @classmethod
    def beside(
        cls,
        depth: DepthImage,
        rgb: np.ndarray,
        camera: Camera | None = None,
        from_depth: np.ndarray | None = None,
    ) -> "ColourImage":
        """Without a `camera`, `rgb` shows the depth image's view, at any resolution."""
        rgb = checked_colour(rgb)
        if camera is None:
            if from_depth is not None or not same_shape(depth.pixels, rgb):
                raise InputError(
                    f"Colour of shape {rgb.shape} is not aligned with depth of "
                    f"{depth.pixels.shape}. Give both color_camera and depth_to_color."
                )
            camera = depth.camera.scaled(*np.divide(rgb.shape[:2], depth.pixels.shape)[::-1])
        elif not isinstance(camera, Camera):
            raise InputError(f"color_camera must be a Camera, not {type(camera).__name__}.")
        return cls(rgb, camera, _IN_PLACE if from_depth is None else _checked_rigid(from_depth))

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixels (..., 2) of points (..., 3) in the depth camera's frame."""
        return self.camera.project(points @ self.from_depth[:3, :3].T + self.from_depth[:3, 3])


_IN_PLACE = np.eye(4)


def _checked_rigid(transform: object) -> np.ndarray:
    matrix = np.asarray(transform)
    if matrix.shape == (4, 4) and matrix.dtype.kind in "fiu":
        rotation = matrix[:3, :3]
        rigid = np.abs(rotation @ rotation.T - _IN_PLACE[:3, :3]).max() < 0.01
        near = np.abs(matrix[:3, 3]).max() < FARTHEST_APART and not matrix[3, :3].any()
        if rigid and near and np.linalg.det(rotation) > 0:
            return matrix.astype(float)
    raise InputError(
        "depth_to_color must be a rigid 4x4 transform, with a shift of under "
        f"{FARTHEST_APART} metres in its last column. Is it transposed, or in millimetres?"
    )
