"""The factory calibration of an Azure Kinect, for each image size that it records in."""

from dataclasses import replace
from typing import Any

import numpy as np

from hand_pose_tracking.cameras.calibration import Calibration, Rig
from hand_pose_tracking.core.geometry import affine

# An image's size, the width to which the sensor is binned for it, and the rows cut off above.
DEPTH_MODES = [((640, 576), 1024, 180), ((320, 288), 512, 90), ((512, 512), 512, 0)]
DEPTH_MODES += [((1024, 1024), 1024, 0)]
COLOUR_SIZES = [(1280, 720), (1920, 1080), (2560, 1440), (2048, 1536), (3840, 2160), (4096, 3072)]


def azure_rig(content: dict[str, Any]) -> Rig:
    """Of the content of its calibration.json."""
    cameras = {
        camera["Location"]: camera for camera in content["CalibrationInformation"]["Cameras"]
    }
    depth, colour = (cameras[f"CALIBRATION_CameraLocation{name}"] for name in ("D0", "PV0"))
    depths = [_mode(depth, size, (side, side), top) for size, side, top in DEPTH_MODES]
    colours = []
    for width, height in COLOUR_SIZES:
        binned = width * colour["SensorHeight"] / colour["SensorWidth"]
        colours.append(_mode(colour, (width, height), (width, binned), (binned - height) / 2))
    rotation, shift = (np.array(colour["Rt"][key]) for key in ("Rotation", "Translation"))
    return Rig(
        replace(depths[0], modes=tuple(depths[1:])),
        replace(colours[0], modes=tuple(colours[1:])),
        affine(rotation.reshape(3, 3), shift),
    )


def _mode(
    camera: dict[str, Any], size: tuple[int, int], binned: tuple[float, float], top: float
) -> Calibration:
    """The file gives lengths as shares of the sensor, from the corner of its first pixel."""
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"]
    (across, down), left = binned, (binned[0] - size[0]) / 2
    lens = Calibration.of_intrinsics(
        fx * across, fy * down, cx * across - left - 0.5, cy * down - top - 0.5
    )
    return replace(lens, d=(k1, k2, p1, p2, k3, k4, k5, k6), model="rational_polynomial", size=size)
