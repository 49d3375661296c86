"""A moment of a camera's streams, and the settings by which pixels become one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage, same_shape

NANOSECONDS = 10**9
LENSES = {"auto": None, "raw": False, "rectified": True}
"""The users' words for `CameraSettings.rectified`."""


@dataclass(frozen=True)
class Frame:
    nanoseconds: int
    frame_id: str = "camera_optical_frame"
    depth: DepthImage | None = None
    rgb: np.ndarray | None = None
    colour_header: tuple[int, str] | None = None
    """The colour image's own stamp and frame, where it comes with a depth image."""

    @property
    def stamp(self) -> float:
        return self.nanoseconds / NANOSECONDS

    @property
    def colour_origin(self) -> tuple[int, str]:
        return self.colour_header or (self.nanoseconds, self.frame_id)

    @property
    def aligned_depth(self) -> DepthImage | None:
        """The depth image, if it shows the colour image's view."""
        if self.depth is None or self.rgb is None or self.colour_origin[1] != self.frame_id:
            return None
        return self.depth if same_shape(self.depth.pixels, self.rgb) else None


@dataclass(frozen=True)
class Recording:
    frames: Callable[[], Iterator[Frame]]
    count: int | None
    """For progress bars: it may be a little off."""
    has_depth: bool
    has_colour: bool


@dataclass(frozen=True)
class CameraSettings:
    depth_unit: float | None = None
    """Metres per count; by default as the encoding says."""
    mirrored: bool = False
    """Whether the images come mirrored, and are to be flipped back."""
    rectified: bool | None = None
    """By default as the topic's name says."""

    def depth(self, pixels: np.ndarray, calibration: Calibration, topic: str = "") -> DepthImage:
        named = any(word in topic for word in ("rect", "registered"))
        rectified = named if self.rectified is None else self.rectified
        height, width = pixels.shape[:2]
        camera = calibration.camera(width, height, rectified=rectified)
        if self.mirrored:
            pixels, camera = np.ascontiguousarray(pixels[:, ::-1]), _flipped(camera, width)
        return DepthImage.checked(pixels, camera, self.depth_unit)

    def colour(self, rgb: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(rgb[:, ::-1]) if self.mirrored else rgb


def _flipped(camera: Camera, width: int) -> Camera:
    # Of OpenCV's coefficients, p2, s1, s2 and the tilt about y are odd in x.
    odd = () if camera.distortion_model == "equidistant" else (3, 8, 9, 13)
    distortion = tuple(-value if n in odd else value for n, value in enumerate(camera.distortion))
    return replace(camera, cx=width - 1 - camera.cx, distortion=distortion)
