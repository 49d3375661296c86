"""The first stage's crops as messages, and back."""

import math
from typing import Any

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.crop import Cube, HandCrop
from hand_pose_tracking.ros.wire import messages

CANDIDATES = "hand_pose_tracking/msg/HandCandidateArray"
CROPS = "hand_pose_tracking/msg/HandCropArray"
"""The same without colour's keypoints."""
_KEYPOINTS = (len(MEDIAPIPE.joints), 4)


def candidates_message(header: Any, crops: list[HandCrop]) -> Any:
    candidates = [
        messages.kind("hand_pose_tracking/msg/HandCandidate")(
            crop=_crop_message(crop),
            keypoints=np.asarray(() if crop.keypoints is None else crop.keypoints, "f4").ravel(),
            truncated=crop.truncated,
        )
        for crop in crops
    ]
    return messages.kind(CANDIDATES)(header=header, candidates=candidates)


def crops_message(header: Any, crops: list[HandCrop]) -> Any:
    return messages.kind(CROPS)(header=header, crops=[_crop_message(crop) for crop in crops])


def crops_of(message: Any) -> list[HandCrop]:
    """Of either message."""
    if hasattr(message, "candidates"):
        return [_crop_of(item.crop, item.keypoints, item.truncated) for item in message.candidates]
    return [_crop_of(item, np.zeros(0)) for item in message.crops]


def _crop_message(crop: HandCrop) -> Any:
    return messages.kind("hand_pose_tracking/msg/HandCrop")(
        id=crop.id,
        age=crop.age,
        presence=crop.presence,
        right=crop.right,
        centre=crop.cube.centre,
        rotation=crop.cube.rotation.ravel(),
        edge=crop.cube.edge,
        pixels=crop.pixels.ravel(),
    )


def _crop_of(item: Any, keypoints: np.ndarray, truncated: bool = False) -> HandCrop:
    side = math.isqrt(len(item.pixels))
    if not side or side**2 != len(item.pixels) or not item.centre[2] > 0 or not item.edge > 0:
        raise InputError("A crop needs a square of pixels, and a cube before the camera.")
    if len(keypoints) not in (0, math.prod(_KEYPOINTS)):
        raise InputError(f"A candidate's keypoints must be empty, or of shape {_KEYPOINTS}.")
    # Copied, because numpy sums unaligned numbers in another order than the API's.
    cube = Cube(np.array(item.centre), np.array(item.rotation).reshape(3, 3), item.edge)
    hints = np.array(keypoints).reshape(_KEYPOINTS) if len(keypoints) else None
    pixels = item.pixels.reshape(side, side)
    return HandCrop(item.id, item.age, item.presence, item.right, cube, pixels, hints, truncated)
