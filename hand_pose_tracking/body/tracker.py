"""Both stages behind one call."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.crop import Torso, moved
from hand_pose_tracking.body.motion import MotionMeter
from hand_pose_tracking.body.track import MIN_CONFIDENCE, BodyEstimator
from hand_pose_tracking.body.view import turn_of
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.errors import InputError, require_count, require_probability
from hand_pose_tracking.core.images import DepthImage, checked_colour
from hand_pose_tracking.inference.runner import pick_device


class BodyTracker:
    """Follows people's upper bodies through the colour frames of one camera."""

    def __init__(
        self,
        model: str | Path = "modeep_fast",
        *,
        device: str = "auto",
        threads: int = 1,
        max_bodies: int = 4,
        min_confidence: float = MIN_CONFIDENCE,
        rotation: int = 0,
    ) -> None:
        """`rotation`: degrees clockwise by which the image must be turned to stand people up."""
        require_probability(min_confidence=min_confidence)
        require_count(threads=threads, max_bodies=max_bodies)
        self.device = pick_device(device)
        self.estimator: BodyEstimator = BodyEstimator(
            model,
            device=self.device,
            threads=threads,
            max_bodies=max_bodies,
            min_confidence=min_confidence,
            rotation=rotation,
        )
        self.meter: MotionMeter = MotionMeter(self.estimator.model.motion)

    def update(
        self,
        rgb: np.ndarray,
        stamp: float,
        *,
        torso: Sequence[float] | None = None,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
        unit: float | None = None,
        color_camera: Camera | None = None,
        depth_to_color: np.ndarray | None = None,
    ) -> list[Body]:
        """The people in a frame, the most confident first.

        `torso` is left, top, right, bottom in pixels, from shoulders to hips: only that person is
        given. `camera` and `unit` are those of `depth`, which shows the view of `rgb` at any
        resolution, unless `color_camera` and the 4x4 `depth_to_color` say otherwise.
        """
        rgb, measured, colour = checked_colour(rgb), None, None
        if depth is not None:
            if camera is None:
                raise InputError("Depth needs its camera: pass camera=Camera(fx, fy, cx, cy).")
            measured = DepthImage.checked(depth, camera, unit)
            colour = ColourImage.beside(measured, rgb, color_camera, depth_to_color)
        given = None if torso is None else _upright_torso(torso, rgb, self.estimator.rotation)
        motion = self.meter.update(rgb, stamp)
        return self.estimator.update(rgb, motion, stamp, given, measured, colour)

    def reset(self) -> None:
        self.meter.reset()
        self.estimator.reset()


def _upright_torso(box: Sequence[float], rgb: np.ndarray, rotation: int) -> Torso:
    try:
        left, top, right, bottom = map(float, box)
        valid = np.isfinite([left, top, right, bottom]).all() and right > left and bottom >= top + 1
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise InputError(f"The torso must be (left, top, right, bottom) in pixels, not {box!r}.")
    corners = moved(turn_of(rgb, rotation), np.array([[left, top], [right, bottom]]))
    return Torso.of_box(*corners.min(0), *corners.max(0))
