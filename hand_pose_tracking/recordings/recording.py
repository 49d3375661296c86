"""What every kind of input is opened with, and as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.settings import CameraSettings
from hand_pose_tracking.core.frame import Frame

NO_CALIBRATION = (
    "has no calibration for its depth. Give --intrinsics FX FY CX CY or --camera-info FILE."
)
DEPTH_FRAME, COLOUR_FRAME = "camera_depth_optical_frame", "camera_color_optical_frame"
"""For inputs that have the two sensors' extrinsics, and no names for them."""


@dataclass(frozen=True)
class InputSettings:
    path: Path
    calibration: Calibration | None = None
    """Of the depth images. It overrides the input's own, as do the next two."""
    colour_calibration: Calibration | None = None
    depth_to_colour: np.ndarray | None = None
    settings: CameraSettings = field(default_factory=CameraSettings)
    depth_topic: str | None = None
    colour_topic: str | None = None
    depth_info_topic: str | None = None
    colour_info_topic: str | None = None
    rate: float = 30.0
    """In Hz, of frames that have no time of their own."""
    mode: str | None = None
    """`hands`, `body` or `both`; by default whatever the input has images for."""
    colour_for_hands: bool = True

    @property
    def wants_colour(self) -> bool:
        return self.colour_for_hands or self.mode != "hands"


@dataclass(frozen=True)
class Recording:
    frames: Callable[[], Iterator[Frame]]
    count: int | None
    """For progress bars: it may be a little off."""
    has_depth: bool
    has_colour: bool
    description: str = ""
    """What is read, to follow the word "Reading"."""
