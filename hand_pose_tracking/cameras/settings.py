"""The settings by which a camera's pixels and calibration become a frame."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.colour import FARTHEST_APART
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.images import DepthImage

LENSES = {"auto": None, "raw": False, "rectified": True}
"""The users' words for `CameraSettings.rectified`."""
_MIRROR = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True)
class CameraSettings:
    depth_unit: float | None = None
    """Metres per count; by default as the encoding says."""
    mirrored: bool = False
    """Whether the images come mirrored, and are to be flipped back. Calibration and extrinsics
    describe the images as they come."""
    rectified: bool | None = None
    """Of depth; by default as the topic's name says."""

    def depth(self, pixels: np.ndarray, calibration: Calibration, topic: str = "") -> DepthImage:
        rectified = _named_rectified(topic) if self.rectified is None else self.rectified
        camera = self._camera(pixels, calibration, rectified)
        if self.mirrored:
            pixels = np.ascontiguousarray(pixels[:, ::-1])
        return DepthImage.checked(pixels, camera, self.depth_unit)

    def colour(self, rgb: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(rgb[:, ::-1]) if self.mirrored else rgb

    def colour_frame(
        self,
        nanoseconds: int,
        frame_id: str,
        rgb: np.ndarray,
        calibration: Calibration | None = None,
        topic: str = "",
    ) -> Frame:
        """Colour is of use without a camera, so a calibration that is void is left out."""
        camera = None
        if calibration:
            with suppress(InputError):
                camera = self._camera(rgb, calibration, _named_rectified(topic))
        return Frame(nanoseconds, frame_id, rgb=self.colour(rgb), colour_camera=camera)

    def joined(self, depth: Frame, colour: Frame, extrinsics: np.ndarray | None = None) -> Frame:
        """One frame of both. `extrinsics` takes points from depth's frame into colour's."""
        if extrinsics is not None:
            if not np.abs(extrinsics[:3, 3]).max() < FARTHEST_APART:
                extrinsics = None  # two cameras on one robot, with different views
            elif self.mirrored:
                extrinsics = _MIRROR @ extrinsics @ _MIRROR
        return replace(
            depth,
            rgb=colour.rgb,
            colour_header=colour.colour_origin,
            colour_camera=colour.colour_camera,
            depth_to_colour=extrinsics,
        )

    def _camera(self, pixels: np.ndarray, calibration: Calibration, rectified: bool) -> Camera:
        height, width = pixels.shape[:2]
        camera = calibration.camera(width, height, rectified=rectified)
        return _flipped(camera, width) if self.mirrored else camera


def _named_rectified(topic: str) -> bool:
    return any(word in topic for word in ("rect", "registered"))


def _flipped(camera: Camera, width: int) -> Camera:
    # Of OpenCV's coefficients, p2, s1, s2 and the tilt about y are odd in x.
    odd = () if camera.distortion_model == "equidistant" else (3, 8, 9, 13)
    distortion = tuple(-value if n in odd else value for n, value in enumerate(camera.distortion))
    return replace(camera, cx=width - 1 - camera.cx, distortion=distortion)
