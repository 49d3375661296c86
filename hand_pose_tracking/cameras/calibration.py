"""Calibration from CameraInfo messages and from the files in which people keep it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, reading

EXPECTED = "a calibration: ROS's YAML, an echoed CameraInfo, or OpenCV's YAML"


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
            k,
            p,
            d,
            model=field(info, "distortion_model") or "plumb_bob",
            size=(
                whole(roi, "width") or whole(info, "width"),
                whole(roi, "height") or whole(info, "height"),
            ),
            offset=(whole(roi, "x_offset"), whole(roi, "y_offset")),
            binning=(whole(info, "binning_x") or 1, whole(info, "binning_y") or 1),
        )

    @lru_cache(maxsize=8)  # noqa: B019 - asked for every frame, of a few calibrations
    def camera(self, width: int, height: int, *, rectified: bool) -> Camera:
        """The camera of an image of this size."""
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
        distortion = () if rectified else self.d
        return Camera(
            fx / across, fy / down, (cx - left) / across, (cy - top) / down, distortion, self.model
        )


def read_calibration(path: Path) -> Calibration:
    with reading(path, EXPECTED):
        content = path.read_bytes()
        values = (
            _opencv(content)
            if b"opencv-matrix" in content
            else next(filter(None, yaml.safe_load_all(content)), None)
        )
        if not isinstance(values, dict):
            raise InputError(f"{path} holds no `key: value` lines. Expected {EXPECTED}.")
        for own, names in {
            "k": ("camera_matrix", "cameraMatrix"),
            "p": ("projection_matrix", "projection"),
            "d": ("distortion_coefficients", "distortionCoefficients", "dist_coeffs"),
            "width": ("image_width",),
            "height": ("image_height",),
        }.items():
            for value in (values[name] for name in names if name in values):
                values[own] = value["data"] if isinstance(value, dict) else value
        calibration = Calibration.of_message(values)
        if len(calibration.k) != 9 or len(calibration.p) not in (0, 12, 16):
            raise InputError(
                f"{path} needs a 3x3 `camera_matrix` (or `K`), and any projection 3x4."
            )
        return calibration


def _opencv(content: bytes) -> dict[str, Any]:
    storage = cv2.FileStorage(
        content.decode("utf-8-sig"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
    )
    nodes = {key: storage.getNode(key) for key in storage.root().keys()}  # noqa: SIM118
    values: dict[str, Any] = {key: int(node.real()) for key, node in nodes.items() if node.isInt()}
    values |= {key: node.string() for key, node in nodes.items() if node.isString()}
    return values | {key: np.ravel(node.mat()) for key, node in nodes.items() if node.isMap()}
