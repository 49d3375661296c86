"""Pixels of Image and CompressedImage messages, whether they come from rclpy or from a bag."""

from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import as_rgb, check_size, decode_file

DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "16SC1": "i2", "32FC1": "f4", "64FC1": "f8"}
# OpenCV names a Bayer pattern by its second row.
_BAYER = {"rggb": "BG", "bggr": "RG", "gbrg": "GR", "grbg": "GB"}
# Number type, channels, and the conversion to RGB.
COLOUR_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    **{
        f"{name}{8 * size}": (f"u{size}", channels, code)
        for size in (1, 2)
        for name, channels, code in [
            ("rgb", 3, None),
            ("bgr", 3, cv2.COLOR_BGR2RGB),
            ("rgba", 4, cv2.COLOR_RGBA2RGB),
            ("bgra", 4, cv2.COLOR_BGRA2RGB),
            ("mono", 1, cv2.COLOR_GRAY2RGB),
            *(
                (f"bayer_{ros}", 1, getattr(cv2, f"COLOR_Bayer{own}2RGB"))
                for ros, own in _BAYER.items()
            ),
        ]
    },
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "8UC3": ("u1", 3, cv2.COLOR_BGR2RGB),
    "8UC4": ("u1", 4, cv2.COLOR_BGRA2RGB),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv", "YUYV"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
}
PLANAR_ENCODINGS = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
DEPTH_HEADER_BYTES = 12


def is_depth(message: Any) -> bool:
    if hasattr(message, "encoding"):
        return message.encoding in DEPTH_ENCODINGS
    return "compressedDepth" in message.format or message.format.split(";")[0] in DEPTH_ENCODINGS


def depth_pixels(message: Any) -> np.ndarray:
    """uint16 or float, in the camera's own unit."""
    if not hasattr(message, "encoding"):
        return _compressed_depth(message.format, np.frombuffer(message.data, np.uint8))
    if message.encoding not in DEPTH_ENCODINGS:
        raise InputError(
            f"Encoding '{message.encoding}' is not depth. "
            f"Choose a topic of {', '.join(DEPTH_ENCODINGS)}."
        )
    pixels = view(message, DEPTH_ENCODINGS[message.encoding], 1)[..., 0]
    return pixels.clip(0).astype(np.uint16) if pixels.dtype.kind == "i" else pixels


def colour_pixels(message: Any) -> np.ndarray:
    """uint8 RGB."""
    if not hasattr(message, "encoding"):
        return as_rgb(decode_file(np.frombuffer(message.data, np.uint8)))
    code: int | None
    if message.encoding in PLANAR_ENCODINGS:
        pixels, code = (
            view(message, "u1", 1, message.height * 3 // 2),
            PLANAR_ENCODINGS[message.encoding],
        )
    elif message.encoding in COLOUR_ENCODINGS:
        kind, channels, code = COLOUR_ENCODINGS[message.encoding]
        pixels = view(message, kind, channels)
        pixels = (pixels >> 8).astype(np.uint8) if kind == "u2" else pixels
    else:
        raise InputError(
            f"Encoding '{message.encoding}' is not colour. Choose a topic such as rgb8."
        )
    try:
        return np.ascontiguousarray(pixels) if code is None else cv2.cvtColor(pixels, code)
    except cv2.error:
        raise InputError(
            f"A {message.encoding} image cannot be {message.width}x{message.height}."
        ) from None


def view(message: Any, kind: str, channels: int, rows: int | None = None) -> np.ndarray:
    """(rows, width, channels) over the message's own bytes, honouring `step` and byte order."""
    check_size(message.width, message.height)
    dtype, rows = np.dtype((">" if message.is_bigendian else "<") + kind), rows or message.height
    data, pixel = np.frombuffer(message.data, np.uint8), dtype.itemsize * channels
    if (
        message.step < message.width * pixel
        or len(data) < message.step * (rows - 1) + message.width * pixel
    ):
        raise InputError(
            f"The image is cut off or mislabelled: {len(data)} bytes in rows of {message.step} are "
            f"not {message.width}x{message.height} of {message.encoding}. Check its source."
        )
    return np.ndarray(
        (rows, message.width, channels), dtype, data, 0, (message.step, pixel, dtype.itemsize)
    )


def _compressed_depth(form: str, data: np.ndarray) -> np.ndarray:
    if "compressedDepth" not in form:
        return decode_file(data)
    if len(data) < DEPTH_HEADER_BYTES + 8:
        raise InputError("The compressedDepth image is cut off. Check its source.")
    payload = data[DEPTH_HEADER_BYTES:]
    if "rvl" in form:
        from hand_pose_tracking.cameras.rvl import decode_rvl  # numba is slow to import

        width, height = payload[:8].view("<u4").tolist()
        check_size(width, height)
        pixels = decode_rvl(payload[8:], width, height)
    else:
        pixels = decode_file(payload)
    if not form.startswith("32F"):
        return pixels
    numerator, offset = data[4:DEPTH_HEADER_BYTES].view("<f4")
    with np.errstate(all="ignore"):
        return np.where(pixels > 0, numerator / (pixels.astype(np.float32) - offset), np.float32(0))
