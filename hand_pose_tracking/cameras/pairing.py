"""The one rule that pairs depth with colour, for recordings and for topics.

Every image of the leading stream is used, in order. Its partner is the other stream's image with
the nearest stamp, if that is within a tolerance. For hands depth leads, and for bodies colour.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Generic, TypeVar

FOR_HANDS = 20_000_000
"""Nanoseconds. It covers two free-running 30 Hz sensors; in any more, a hand moves too far."""
FOR_BODIES = 50_000_000
PATIENCE = 0.04
"""Seconds for which a live image waits for its partner."""
KEPT = 12

Lead = TypeVar("Lead")
Partner = TypeVar("Partner")


def nearest(
    stamp: int, partners: Iterable[tuple[int, Partner]], tolerance: int
) -> tuple[int, Partner] | None:
    """Of two that are equally near, the earlier."""
    near = (partner for partner in partners if abs(partner[0] - stamp) <= tolerance)
    return min(near, key=lambda partner: abs(partner[0] - stamp), default=None)


def paired(
    leads: Iterable[tuple[int, Lead]], partners: Iterable[tuple[int, Partner]], tolerance: int
) -> Iterator[tuple[Lead, Partner | None]]:
    """The rule for two recorded streams of (stamp, image), each in the order of its stamps."""
    partners, around = iter(partners), deque[tuple[int, Partner]](maxlen=2)
    for stamp, lead in leads:
        while (not around or around[-1][0] < stamp) and (partner := next(partners, None)):
            around.append(partner)
        found = nearest(stamp, around, tolerance)
        yield lead, found[1] if found else None


class LivePairs(Generic[Lead, Partner]):
    """The rule for two streams as they arrive. `now` is in seconds of any steady clock.

    A leading image waits only while a nearer partner is due, and for `patience` at most. Once
    that has been in vain, none waits until the other stream is seen to be in time again.
    """

    def __init__(self, tolerance: int, patience: float = PATIENCE) -> None:
        self.tolerance, self.patience = tolerance, patience
        self._waiting: deque[tuple[int, float, Lead]] = deque()
        self._arrivals: deque[tuple[int, float]] = deque(maxlen=KEPT)
        self._partners: deque[tuple[int, Partner]] = deque(maxlen=KEPT)
        self._in_time = True

    def add_lead(self, stamp: int, image: Lead, now: float) -> None:
        if self._arrivals and stamp < self._arrivals[-1][0]:
            # A bag has looped. Partners of its new round may have come already.
            self._arrivals.clear()
            if self._partners and self._partners[-1][0] > stamp + FOR_BODIES:
                self._partners.clear()
        self._arrivals.append((stamp, now))
        self._waiting.append((stamp, now, image))

    def add_partner(self, stamp: int, image: Partner, now: float) -> None:
        if self._partners and stamp < self._partners[-1][0]:
            self._partners.clear()
        self._partners.append((stamp, image))
        its_leads = [lead for lead in reversed(self._arrivals) if lead[0] >= stamp - FOR_HANDS]
        _, came = min(its_leads, key=lambda lead: abs(lead[0] - stamp), default=(stamp, now))
        self._in_time = now - came <= self.patience

    @property
    def deadline(self) -> float | None:
        """When to call `ready` if nothing arrives before; None while no image waits."""
        return self._waiting[0][1] + self.patience if self._waiting else None

    def ready(self, now: float) -> list[tuple[Lead, Partner | None]]:
        """The leading images that need wait no longer, each with its partner or None."""
        pairs = []
        while self._waiting:
            stamp, came, lead = self._waiting[0]
            found = nearest(stamp, self._partners, self.tolerance)
            to_beat = abs(found[0] - stamp) if found else self.tolerance
            if self._in_time and self._next_distance(stamp) < to_beat:
                if now < came + self.patience:
                    break
                self._in_time = False
            self._waiting.popleft()
            pairs.append((lead, found[1] if found else None))
        return pairs

    def _next_distance(self, stamp: int) -> float:
        """How near to a stamp a partner that is still to come will be, at the stream's rate."""
        stamps = [partner[0] for partner in self._partners]
        if stamps and stamps[-1] >= stamp:
            return math.inf
        # The shortest, since a dropped image makes an interval longer.
        interval = min((b - a for a, b in pairwise(stamps) if b > a), default=0)
        if not interval:
            return 0
        ahead = stamp - stamps[-1]
        # Further on, the stamps' jitter would add up to more than the answer.
        return abs(ahead - interval) if ahead < 1.25 * interval else 0
