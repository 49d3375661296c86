"""A recording's depth and colour streams as one, paired by the rule of `cameras.pairing`."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from hand_pose_tracking.cameras.pairing import FOR_BODIES, FOR_HANDS, nearest
from hand_pose_tracking.core.frame import Frame

LOOP = 500_000_000
"""Nanoseconds by which two streams may differ in where a looped recording starts again."""


class _Stream:
    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = iter(frames)
        self.last: Frame | None = None
        self.due, self.following = next(self._frames, None), next(self._frames, None)

    def advance(self) -> None:
        self.last, self.due, self.following = self.due, self.following, next(self._frames, None)

    def nearest(self, frame: Frame, tolerance: int) -> Frame | None:
        around = ((f.nanoseconds, f) for f in (self.last, self.due, self.following) if f)
        found = nearest(frame.nanoseconds, around, tolerance)
        return found[1] if found else None

    @property
    def looped(self) -> bool:
        return bool(self.last and self.due and self.due.nanoseconds < self.last.nanoseconds - LOOP)

    def turn(self, other: "_Stream") -> float:
        """When its next frame is due. One that has looped lets the other finish its round."""
        if self.last and self.looped and not other.looped:
            return self.last.nanoseconds + LOOP
        return self.due.nanoseconds if self.due else math.inf


def merged(
    depths: Iterable[Frame], colours: Iterable[Frame], join: Callable[[Frame, Frame], Frame]
) -> Iterator[Frame]:
    """Two images that are each other's partner are one frame. Any other image has a frame of its
    own, in which its partner is borrowed."""
    depth, colour = _Stream(depths), _Stream(colours)
    while depth.due or colour.due:
        its_colour = depth.due and colour.nearest(depth.due, FOR_HANDS)
        its_depth = colour.due and depth.nearest(colour.due, FOR_BODIES)
        if its_depth and its_colour and its_depth is depth.due and its_colour is colour.due:
            yield join(its_depth, its_colour)
            depth.advance()
            colour.advance()
        elif depth.due and depth.turn(colour) <= colour.turn(depth):
            yield (
                replace(join(depth.due, its_colour), borrowed="colour") if its_colour else depth.due
            )
            depth.advance()
        elif frame := colour.due:
            if its_depth:
                own = {"nanoseconds": frame.nanoseconds, "source": frame.source}
                frame = replace(join(its_depth, frame), borrowed="depth", **own)  # type: ignore[arg-type]
            yield frame
            colour.advance()
