"""What every kind of input is opened as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hand_pose_tracking.core.frame import Frame


@dataclass(frozen=True)
class Recording:
    frames: Callable[[], Iterator[Frame]]
    count: int | None
    """For progress bars: it may be a little off."""
    has_depth: bool
    has_colour: bool
