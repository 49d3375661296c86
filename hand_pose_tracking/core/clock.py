"""Time between the frames of a stream."""

import math
from numbers import Real

from hand_pose_tracking.core.errors import InputError

LONGEST_GAP = 1.5
USUAL_INTERVAL = 1 / 30


class FrameClock:
    def __init__(self) -> None:
        self._last = math.inf

    def tick(self, stamp: float) -> float | None:
        """Seconds since the last frame, or None where the stream begins, loops or has paused."""
        if not isinstance(stamp, float | Real) or not math.isfinite(stamp):
            raise InputError(f"The stamp must be a finite number of seconds, not {stamp!r}.")
        interval, self._last = float(stamp) - self._last, float(stamp)
        if not 0 <= interval <= LONGEST_GAP:
            return None
        # Rounded, so that a stamp's last bits, which a message does not keep, change no result.
        return round(interval, 4) or USUAL_INTERVAL
