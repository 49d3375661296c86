"""MoDeep's motion features (3.1). Training and the nodes both get theirs here."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.images import shrink

CHANNELS = {"none": 0, "pair": 3, "difference": 3, "flow": 2, "magnitude": 1}
WORKING_SIDE = 320
"""Motion is measured on frames shrunk to this longer side."""
SMALLEST_SIDE = 32


@dataclass(frozen=True)
class MotionSettings:
    feature: str = "magnitude"
    offset: int = -3
    """The paper's delta: the other frame's number less this one's. Live, it is always earlier."""
    compensate: bool = False
    """Whether to take out the camera's own motion."""
    patch_stride: int = 4
    """Between the flow's patches of 8 pixels: 6 takes half the time of 4."""

    def __post_init__(self) -> None:
        if self.feature not in CHANNELS:
            raise unknown("motion feature", self.feature, CHANNELS)
        if not self.offset:
            raise InputError("The motion's offset must not be 0. Use feature: none for no motion.")
        if not 1 <= self.patch_stride <= 7:
            raise InputError(f"The flow's patch_stride must be 1 to 7, not {self.patch_stride}.")

    @property
    def uses_flow(self) -> bool:
        return self.feature in ("flow", "magnitude")


class MotionMeter:
    """Measures motion: flow (h, w, 2) in working pixels, or else the other frame (h, w, 3)."""

    def __init__(self, settings: MotionSettings) -> None:
        self.settings = settings
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setPatchStride(settings.patch_stride)
        self.reset()

    def reset(self) -> None:
        self._clock = FrameClock()
        self._earlier: deque[np.ndarray] = deque(maxlen=abs(self.settings.offset))

    def update(self, rgb: np.ndarray, stamp: float) -> np.ndarray:
        """The motion in the next frame of a stream. A first frame has none."""
        frame = self._working(rgb)
        restarted = self._clock.tick(stamp) is None
        if restarted or (self._earlier and self._earlier[0].shape != frame.shape):
            self._earlier.clear()
        motion = self._measure(frame, self._earlier[0] if self._earlier else None)
        self._earlier.append(frame)
        return motion

    def between(self, rgb: np.ndarray, other: np.ndarray | None) -> np.ndarray:
        return self._measure(self._working(rgb), None if other is None else self._working(other))

    def _working(self, rgb: np.ndarray) -> np.ndarray:
        if self.settings.uses_flow:
            return shrink(_grey(rgb), working_size(rgb))
        return shrink(rgb, working_size(rgb)).copy()  # callers reuse their buffers

    def _measure(self, frame: np.ndarray, other: np.ndarray | None) -> np.ndarray:
        if other is None or other.shape != frame.shape:
            return np.zeros((*frame.shape, 2), np.float32) if self.settings.uses_flow else frame
        if self.settings.compensate:
            other = self._aligned(frame, other)
        return self._flow.calc(frame, other, None) if self.settings.uses_flow else other  # type: ignore[call-overload]

    def _aligned(self, frame: np.ndarray, other: np.ndarray) -> np.ndarray:
        """`other`, warped onto `frame` by the projective motion that fits most of the image."""
        flow = self._flow.calc(_grey(frame), _grey(other), None)[8::16, 8::16]  # type: ignore[call-overload]
        grid = np.indices(flow.shape[:2])[::-1].reshape(2, -1).T * 16.0 + 8
        motion, _ = cv2.findHomography(
            grid, grid + flow.reshape(-1, 2), cv2.RANSAC, 1.0, maxIters=100
        )
        if motion is None:
            return other
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = frame.shape[1::-1]
        return cv2.warpPerspective(
            other, motion, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )


def working_size(rgb: np.ndarray) -> tuple[int, int]:
    height, width = rgb.shape[:2]
    scale = min(WORKING_SIDE / max(height, width), 1)
    return max(round(width * scale), SMALLEST_SIDE), max(round(height * scale), SMALLEST_SIDE)


def motion_feature(feature: str, rgb: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """(h, w, C) float32 from what `MotionMeter` gave for this frame."""
    if feature == "none":
        return np.zeros((*motion.shape[:2], 0), np.float32)
    if feature == "flow":
        return motion
    if feature == "magnitude":
        return np.abs(np.ascontiguousarray(motion).view(np.complex64))
    base = shrink(rgb, working_size(rgb)) if feature == "difference" else 127.5
    return (motion.astype(np.float32) - base) / np.float32(64)


def _grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
