"""What every kind of output is written with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.recordings.results import Result

Sink = Callable[[int, Result], None]
"""Takes a frame's number and its result."""


@dataclass(frozen=True)
class Run:
    skeleton: Skeleton
    robot_joints: tuple[str, ...] = ()
    record: Mapping[str, object] = field(default_factory=dict)
    """The input, models and settings that made the results."""
