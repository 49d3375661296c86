"""Whether a hand is a left or a right one, from all the frames that showed it."""

import math

TRACE = 1e-6
"""What is left of a frame that says nothing: enough to read the hand as its likelier side."""
HALF_SEEN = 8.0
"""Log odds that a frame must exceed if the image's edge cuts the hand. Half a left hand is
much like the other half of a right one."""
HALF_SEEN_LEAD = 1.0
"""What such frames alone must add up to, since a single one can be far off."""
MOST = 40.0
"""Evidence stops growing here, so that clear views soon put even a long mistake right."""
AMBIGUOUS = 3.5
"""Log odds that a frame must exceed to count against a side with the most evidence."""
INDEPENDENT_SECONDS = 0.13
"""Frames this far apart are separate evidence."""


class SideEvidence:
    def __init__(self) -> None:
        self._log_odds, self._seen_whole = 0.0, False

    @property
    def right(self) -> bool:
        return self._log_odds > 0

    @property
    def clear(self) -> bool:
        """Otherwise the hand is not reported: a wrong side would mirror a robot's motion."""
        return abs(self._log_odds) > (1000 * TRACE if self._seen_whole else HALF_SEEN_LEAD)

    def add(self, frame: float, interval: float, *, truncated: bool = False) -> None:
        """An ambiguous pose errs the same way in every frame, so it must not undo clear views."""
        self._seen_whole |= not truncated
        doubt = HALF_SEEN * truncated
        if self._log_odds * frame < 0:
            doubt += AMBIGUOUS * abs(self._log_odds) / MOST
        frame = math.copysign(max(abs(frame) - doubt, TRACE), frame)
        total = self._log_odds + frame * min(interval / INDEPENDENT_SECONDS, 1)
        self._log_odds = min(max(total, -MOST), MOST)
