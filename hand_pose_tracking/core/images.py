"""Depth images with their units and validity, and decoding of image files."""

import warnings
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, reading

MAX_SIDE = 8192
MAX_PIXELS = 4096 * 4096
FARTHEST_METRES = 3.0
ABSURD_METRES = 100.0
MAX_FOCAL_LENGTHS = 12
"""The widest image, in focal lengths: 160 degrees of a pinhole camera."""


@dataclass(frozen=True)
class DepthImage:
    """Z along the optical axis. Zero, negative and non-finite pixels are invalid."""

    pixels: np.ndarray
    """uint16 or float32, as the camera gave them: only the pixels that are read get converted."""
    unit: float
    """Metres per count."""
    camera: Camera

    @classmethod
    def checked(cls, pixels: np.ndarray, camera: Camera, unit: float | None = None) -> "DepthImage":
        """Without a `unit`, integers are millimetres and floats metres (REP 118)."""
        if not isinstance(pixels, np.ndarray):
            raise InputError(f"Depth must be a numpy array, not {type(pixels).__name__}.")
        if not isinstance(camera, Camera):
            raise InputError(f"The camera must be a Camera, not {type(camera).__name__}.")
        if pixels.ndim == 3 and pixels.shape[2] == 1:
            pixels = pixels[..., 0]
        whole = pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2
        if pixels.ndim != 2 or not (whole or pixels.dtype.kind == "f"):
            raise InputError(
                f"Depth must be one channel of uint16 millimetres or float metres, not "
                f"{pixels.dtype} of shape {pixels.shape}. Is this a colour or preview image?"
            )
        height, width = pixels.shape
        check_size(width, height)
        if max(width / camera.fx, height / camera.fy) > MAX_FOCAL_LENGTHS:
            raise InputError(
                f"fx={camera.fx:g}, fy={camera.fy:g} are too short for a {width}x{height} image. "
                "Give the focal lengths in pixels."
            )
        if mismatch := camera.mismatch(width, height):
            if not camera.cx and not camera.cy:
                raise InputError(f"{mismatch} They are K[0, 2] and K[1, 2] in OpenCV's.")
            warnings.warn(f"{mismatch} If it is cropped, give Camera cropped=True.", stacklevel=3)
        native = pixels.astype(np.uint16 if whole else np.float32, copy=False)
        if unit is not None and not 0 < unit < np.inf:
            raise InputError(f"The depth unit must be a positive number of metres, not {unit}.")
        depth = cls(native, unit or (0.001 if whole else 1.0), camera)
        if not whole and ABSURD_METRES < (nearest := depth.nearest()) < np.inf:
            raise InputError(
                f"The nearest surface is {nearest:.0f} m away: these floats are not metres. "
                "For millimetres, set the depth unit to 0.001."
            )
        return depth

    def part(self, least: np.ndarray, most: np.ndarray) -> "DepthImage":
        """What lies between two corner pixels; the whole image if nothing does."""
        (left, top), (right, bottom) = np.maximum([least, most], 0).astype(int).tolist()
        pixels = self.pixels[top:bottom, left:right]
        return DepthImage(pixels, self.unit, self.camera.window(left, top)) if pixels.size else self

    def millimetres(self, rays: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The view of `Camera.resample`, as float32 millimetres.

        They are whole, as in training, and so that every encoding gives the very same numbers:
        8-bit networks can turn a difference in the last bit into half a millimetre.
        """
        counts = self.camera.resample(self.pixels, rays, size)
        if counts.dtype == np.uint16 and self.unit == 0.001:
            return counts.astype(np.float32)
        return np.rint(counts * np.float32(1000 * self.unit))

    def nearest(self) -> float:
        """Metres to the nearest surface in a sparse sample; infinity if none of it is valid."""
        sample = self.pixels[:: len(self.pixels) // 24 + 1, :: self.pixels.shape[1] // 32 + 1]
        valid = sample[sample > 0]
        return float(valid.min()) * self.unit if valid.size else np.inf

    def complaint(self) -> str | None:
        """Why no hand can be found in this frame, if that is plain from its values."""
        nearest = self.nearest()
        if nearest == np.inf:
            return "All depth is invalid. Is the camera covered, or everything out of its range?"
        if nearest > FARTHEST_METRES or np.nanmax(self.pixels[::8, ::8]) * self.unit < 0.05:
            return f"Implausible units: depth starts at {nearest:.3g} m. Check the depth unit."
        return None


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError(f"The image is empty ({width}x{height}). Check its source.")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"The image is {width}x{height}; the limit is {MAX_SIDE} pixels a side and "
            f"{MAX_PIXELS:,} in all. Lower the camera's resolution."
        )


def decode_file(data: bytes | memoryview | np.ndarray, *, upright: bool = False) -> np.ndarray:
    """The pixels of an image file (colour as BGR), as stored or turned as its EXIF tag says.

    The size is checked first.
    """
    try:
        size = Image.open(BytesIO(np.frombuffer(data, np.uint8).data)).size
    except Image.DecompressionBombError:
        raise InputError(f"The image is over the limit of {MAX_PIXELS:,} pixels.") from None
    except (OSError, ValueError):
        raise InputError("The data is not an image file. Check its source and format.") from None
    check_size(*size)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR if upright else cv2.IMREAD_UNCHANGED
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise InputError("The image file is damaged or cut off. Check its source.")
    return pixels


def read_image(path: Path, *, upright: bool = False) -> np.ndarray:
    with reading(path, "an image"):
        try:
            return decode_file(path.read_bytes(), upright=upright)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def shrink(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resizes without aliasing. Halving is several times as fast as OpenCV's general filter."""
    while min(image.shape[1] / size[0], image.shape[0] / size[1]) >= 2:
        image = halved(image)
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def halved(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )


def checked_colour(rgb: np.ndarray) -> np.ndarray:
    if not isinstance(rgb, np.ndarray):
        raise InputError(f"A colour frame must be a numpy array, not {type(rgb).__name__}.")
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
        raise InputError(
            f"A colour frame must be uint8 RGB of shape (height, width, 3), not {rgb.dtype} of "
            f"shape {rgb.shape}. Convert it first."
        )
    check_size(rgb.shape[1], rgb.shape[0])
    return np.ascontiguousarray(rgb)


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    """RGB of what `decode_file` gave."""
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB if pixels.ndim == 2 else cv2.COLOR_BGR2RGB)


def read_colour(path: Path) -> np.ndarray:
    return as_rgb(read_image(path))


def same_shape(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two images have one aspect ratio, as two resolutions of one view do."""
    return abs(first.shape[0] * second.shape[1] / (first.shape[1] * second.shape[0]) - 1) < 0.02
