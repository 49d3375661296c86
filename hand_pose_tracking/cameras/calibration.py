"""A sensor's calibration, and the camera that it gives for an image."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError


@dataclass(frozen=True)
class Calibration:
    """Of the full sensor. `k` and `d` describe its raw image, `p` the rectified one."""

    k: tuple[float, ...]
    p: tuple[float, ...] = ()
    d: tuple[float, ...] = ()
    model: str = "plumb_bob"
    size: tuple[int, int] = (0, 0)
    """Width and height of the region of interest; 0 if unknown."""
    offset: tuple[int, int] = (0, 0)
    binning: tuple[int, int] = (1, 1)
    cropped: bool = False
    """Whether, with no size to check, the principal point may be far from the image's centre."""
    modes: tuple["Calibration", ...] = ()
    """For the sensor's other image sizes."""

    @classmethod
    def of_intrinsics(cls, fx: float, fy: float, cx: float, cy: float) -> "Calibration":
        return cls((fx, 0, cx, 0, fy, cy, 0, 0, 1))

    @classmethod
    def of_message(cls, info: Any) -> "Calibration":
        """From a CameraInfo of ROS 1 or 2, or a mapping with its fields."""

        def field(holder: Any, name: str, default: Any = None) -> Any:
            get = (
                holder.get
                if isinstance(holder, dict)
                else lambda key, other: getattr(holder, key, other)
            )
            return get(name, get(name.upper(), default))

        def whole(holder: Any, name: str) -> int:
            return int(field(holder, name) or 0)

        roi = field(info, "roi", {})
        k, p, d = (tuple(map(float, field(info, name, ()))) for name in "kpd")
        return cls(
            _by_rows(k),
            _by_rows(p),
            d,
            model=field(info, "distortion_model") or "plumb_bob",
            size=(
                whole(roi, "width") or whole(info, "width"),
                whole(roi, "height") or whole(info, "height"),
            ),
            offset=(whole(roi, "x_offset"), whole(roi, "y_offset")),
            binning=(whole(info, "binning_x") or 1, whole(info, "binning_y") or 1),
        )

    def has_size(self, pixels: np.ndarray) -> bool:
        return any(lens.size == pixels.shape[1::-1] for lens in (self, *self.modes))

    @lru_cache(maxsize=8)  # noqa: B019 - asked for every frame, of a few calibrations
    def camera(self, width: int, height: int, *, rectified: bool) -> Camera:
        """The camera of an image of this size."""
        for mode in self.modes:
            if mode.size == (width, height):
                return mode.camera(width, height, rectified=rectified)
        (across, down), (left, top) = self.binning, self.offset
        expected = (self.size[0] // across, self.size[1] // down)
        if all(expected) and expected != (width, height):
            raise InputError(
                f"The image is {width}x{height} but its calibration is for "
                f"{expected[0]}x{expected[1]}. Use the calibration of this stream."
            )
        projected = rectified and bool(self.p) and self.p[0] != 0
        fx, cx, fy, cy = (
            (self.p[i] for i in (0, 2, 5, 6)) if projected else (self.k[i] for i in (0, 2, 4, 5))
        )
        camera = Camera(
            fx / across,
            fy / down,
            (cx - left) / across,
            (cy - top) / down,
            () if rectified else self.d,
            self.model,
            cropped=self.cropped or all(expected),
        )
        if mismatch := camera.mismatch(width, height):
            raise InputError(f"{mismatch} If the images are cropped, add --cropped.")
        return camera


def _by_rows(matrix: tuple[float, ...]) -> tuple[float, ...]:
    """MATLAB and Open3D store K and P by columns, which shows in where their zeros are."""
    if len(matrix) in (9, 12) and not matrix[2] and not matrix[5] and matrix[6] and matrix[7]:
        return tuple(np.reshape(matrix, (-1, 3)).T.ravel().tolist())
    return matrix


@dataclass(frozen=True)
class Rig:
    """What a calibration file says of a camera."""

    depth: Calibration
    colour: Calibration | None = None
    depth_to_colour: np.ndarray | None = None
    depth_unit: float | None = None
