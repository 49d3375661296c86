"""Time between the frames of a stream."""

import math
import warnings
from numbers import Real

from hand_pose_tracking.core.errors import InputError

LONGEST_GAP = 1.5
USUAL_INTERVAL = 1 / 30
LATEST_STAMP = 1e11
"""The year 5000 in seconds, and 1973 in milliseconds."""
MILLISECOND_GAP = 4.0
"""Frames at up to 250 Hz are this many milliseconds apart, or more."""


class FrameClock:
    def __init__(self) -> None:
        self._last = math.inf
        self._leaps = 0

    def tick(self, stamp: float) -> float | None:
        """Seconds since the last frame, or None where the stream begins, loops or has paused."""
        if not isinstance(stamp, float | Real) or not math.isfinite(stamp):
            raise InputError(f"The stamp must be a finite number of seconds, not {stamp!r}.")
        if stamp > LATEST_STAMP:
            raise InputError(
                f"The stamp {stamp} is not in seconds. Divide milliseconds by 1e3, and "
                "nanoseconds by 1e9."
            )
        interval, self._last = float(stamp) - self._last, float(stamp)
        self._leaps = self._leaps + 1 if interval >= MILLISECOND_GAP else 0
        if self._leaps == 3:
            warnings.warn(
                "Tracking starts anew at every frame, since stamps are over "
                f"{LONGEST_GAP} s apart. Are they in milliseconds? Give seconds.",
                stacklevel=1,
            )
        if not 0 <= interval <= LONGEST_GAP:
            return None
        # Rounded, so that a stamp's last bits, which a message does not keep, change no result.
        return round(interval, 4) or USUAL_INTERVAL
