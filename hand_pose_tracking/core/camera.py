"""Camera geometry in the optical frame: x right, y down, z forward, metres."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError, unknown

DISTORTION_LENGTHS = {
    "plumb_bob": (4, 5, 8, 12, 14),
    "rational_polynomial": (4, 5, 8, 12, 14),
    "equidistant": (4,),
}
OFF_CENTRE = (0.08, 0.12)
"""How far a whole image's principal point may be from its centre, in widths and in heights. An
Azure Kinect's narrow depth is a tenth of its height off."""


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, with the lens distortion of an unrectified image."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """In OpenCV's order. An array of any shape, or None, will do."""
    distortion_model: str = "plumb_bob"
    cropped: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """Whether the principal point may be far from the image's centre."""

    def __post_init__(self) -> None:
        try:
            numbers = [float(number) for number in (self.fx, self.fy, self.cx, self.cy)]
            given = () if self.distortion is None else self.distortion
            distortion = tuple(np.array(given, float).ravel().tolist())
        except (TypeError, ValueError):
            raise InputError("A Camera takes fx, fy, cx, cy and distortion as numbers.") from None
        for name, number in zip(("fx", "fy", "cx", "cy"), numbers, strict=True):
            object.__setattr__(self, name, number)
        if not all(map(math.isfinite, (*numbers, *distortion))) or min(self.fx, self.fy) <= 0:
            raise InputError(
                f"The camera is not calibrated (fx={self.fx}, fy={self.fy}, cx={self.cx}, "
                f"cy={self.cy}). Give finite numbers and positive focal lengths, in pixels."
            )
        if self.distortion_model == "equidistant" and len(distortion) > 4:
            distortion = _fisheye_four(distortion)
        distortion = distortion if any(distortion) else ()
        object.__setattr__(self, "distortion", distortion)
        if not distortion:
            return
        if self.distortion_model not in DISTORTION_LENGTHS:
            raise unknown("distortion model", self.distortion_model, DISTORTION_LENGTHS)
        if len(distortion) not in (lengths := DISTORTION_LENGTHS[self.distortion_model]):
            raise InputError(
                f"{self.distortion_model} takes {' or '.join(map(str, lengths))} distortion "
                f"coefficients, not {len(distortion)}. Check the calibration."
            )

    def mismatch(self, width: int, height: int) -> str | None:
        """Why these intrinsics seem not to be those of an image of this size."""
        across, down = abs((self.cx + 0.5) / width - 0.5), abs((self.cy + 0.5) / height - 0.5)
        if self.cropped or (across <= OFF_CENTRE[0] and down <= OFF_CENTRE[1]):
            return None
        cause = "are for another image size" if self.cx or self.cy else "are of a transposed matrix"
        return (
            f"cx={self.cx:g}, cy={self.cy:g} is far from the centre of a {width}x{height} image: "
            f"the intrinsics probably {cause}."
        )

    @cached_property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    @property
    def lens(self) -> Any:
        """The OpenCV module that has this distortion model."""
        return cv2.fisheye if self.distortion_model == "equidistant" else cv2

    def window(self, left: float, top: float) -> "Camera":
        """The camera of the part of the image that starts at this pixel."""
        return replace(self, cx=self.cx - left, cy=self.cy - top, cropped=True)

    def scaled(self, across: float, down: float) -> "Camera":
        """The camera of the same image, resized by these factors."""
        if across == down == 1:
            return self
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixels (..., 2) of points (..., 3)."""
        if not self.distortion:
            return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)
        flat, still = points.reshape(-1, 1, 3).astype(float), np.zeros(3)
        pixels = self.lens.projectPoints(
            flat, still, still, self.matrix, np.array(self.distortion)
        )[0]
        return pixels.reshape(*points.shape[:-1], 2)

    def unproject(self, pixels: np.ndarray) -> np.ndarray:
        """Points (..., 3) of column, row and depth (..., 3), in an image without distortion."""
        depth = pixels[..., 2:]
        plane = (pixels[..., :2] - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.concatenate([plane * depth, depth], axis=-1)

    @cached_property
    def rays(self) -> np.ndarray:
        """Takes (column, row, 1) to that pixel's direction, in an image without distortion."""
        return np.linalg.inv(self.matrix)

    def resample(self, image: np.ndarray, rays: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The image as seen by a pinhole camera in the same place.

        `rays` takes that camera's pixels to directions in this one's frame. Pixels are picked,
        never blended: a blend of two depths is a surface that does not exist.
        """
        if image.dtype == np.float32 and image.ndim == 2:
            # OpenCV 5 breaks ties between pixels differently for floats, so they go as bytes.
            packed = np.ascontiguousarray(image)[..., None].view(np.uint8)
            return self.resample(packed, rays, size).view(np.float32)[..., 0]
        if not self.distortion:
            flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
            return cv2.warpPerspective(image, self.matrix @ rays, size, flags=flags)
        columns, rows = self.lens.initUndistortRectifyMap(
            self.matrix,
            np.array(self.distortion),
            cv2.invert(rays)[1],
            np.eye(3),
            size,
            cv2.CV_32FC1,
        )
        return cv2.remap(image, columns, rows, cv2.INTER_NEAREST)


def _fisheye_four(coefficients: tuple[float, ...]) -> tuple[float, ...]:
    """Drivers pad them with zeros. Orbbec's also keeps the places of p1 and p2, after k2."""
    if not any(coefficients[4:]):
        return coefficients[:4]
    if len(coefficients) == 8 and not any(coefficients[2:4] + coefficients[6:]):
        return coefficients[:2] + coefficients[4:6]
    return coefficients
