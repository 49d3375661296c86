"""A moment of a camera's streams."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage, same_shape

NANOSECONDS = 10**9


@dataclass(frozen=True)
class Frame:
    nanoseconds: int
    frame_id: str = "camera_optical_frame"
    depth: DepthImage | None = None
    rgb: np.ndarray | None = None
    colour_header: tuple[int, str] | None = None
    """The colour image's own stamp and frame, where it comes with a depth image."""
    colour_camera: Camera | None = None
    depth_to_colour: np.ndarray | None = None
    """(4, 4), where the two images are in different frames and the transform is known."""
    borrowed: Literal["depth", "colour"] | None = None
    """The image that only accompanies the other here, and has its turn in another frame."""
    source: str = ""
    """The file that it was read from."""

    @property
    def stamp(self) -> float:
        return self.nanoseconds / NANOSECONDS

    @property
    def colour_origin(self) -> tuple[int, str]:
        return self.colour_header or (self.nanoseconds, self.frame_id)

    @property
    def colour(self) -> ColourImage | None:
        """The colour image, if there is depth too and it is known how the two relate."""
        if self.depth is None or self.rgb is None:
            return None
        if self.depth_to_colour is not None:
            related = self.colour_camera is not None
        else:
            related = self.colour_origin[1] == self.frame_id and (
                self.colour_camera is not None or same_shape(self.depth.pixels, self.rgb)
            )
        if not related:
            return None
        return ColourImage.beside(self.depth, self.rgb, self.colour_camera, self.depth_to_colour)
