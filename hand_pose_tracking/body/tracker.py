"""Both stages behind one call."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hand_pose_tracking.body.estimator import Body, BodyEstimator
from hand_pose_tracking.body.motion import MotionMeter
from hand_pose_tracking.body.view import Torso
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, require_count
from hand_pose_tracking.core.images import DepthImage, checked_colour, same_shape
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
    ) -> None:
        require_count(threads=threads, max_bodies=max_bodies)
        self.device = pick_device(device)
        self.estimator = BodyEstimator(
            model, device=self.device, threads=threads, max_bodies=max_bodies
        )
        self.meter = MotionMeter(self.estimator.model.motion)

    def update(
        self,
        rgb: np.ndarray,
        stamp: float,
        *,
        torso: Sequence[float] | None = None,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
        unit: float | None = None,
    ) -> list[Body]:
        """The people in a frame, the most confident first.

        `torso` is left, top, right, bottom in pixels, from shoulders to hips: only that person is
        given. `depth` shows the same view as `rgb`, at any resolution; `camera` and `unit` are its.
        """
        rgb, aligned = checked_colour(rgb), None
        if depth is not None:
            if camera is None:
                raise InputError("Depth needs its camera: pass camera=Camera(fx, fy, cx, cy).")
            aligned = DepthImage.checked(depth, camera, unit)
            if not same_shape(aligned.pixels, rgb):
                raise InputError(
                    f"Depth of shape {depth.shape} cannot be aligned with colour of {rgb.shape}. "
                    "Use the camera's aligned depth."
                )
        given = None if torso is None else _checked_torso(torso)
        return self.estimator.update(rgb, self.meter.update(rgb, stamp), stamp, given, aligned)

    def reset(self) -> None:
        self.meter.reset()
        self.estimator.reset()


def _checked_torso(box: Sequence[float]) -> Torso:
    try:
        left, top, right, bottom = map(float, box)
        valid = np.isfinite([left, top, right, bottom]).all() and right > left and bottom >= top + 1
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise InputError(f"The torso must be (left, top, right, bottom) in pixels, not {box!r}.")
    return Torso.of_box(left, top, right, bottom)
