"""How one stream is doing, for `/diagnostics`."""

import logging
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from hand_pose_tracking.core.errors import InputError

SILENT_SECONDS = 1.0
OTHER_CLOCK_SECONDS = 5.0
"""No queue is so long: such a latency is the difference between two clocks."""

logger = logging.getLogger(__name__)


class Health:
    def __init__(self, name: str, silence: Callable[[], str], now: Callable[[], int]) -> None:
        """`silence` says why no frame may be coming; `now` is the node's clock in nanoseconds."""
        self.name, self._silence, self._now = name, silence, now
        self.warning: Callable[[], str | None] = lambda: None
        """What is wrong with the frames that do come. It is asked once a report."""
        self.counts: dict[str, int] = {}
        """The stream's own values for a report."""
        self._frames: deque[tuple[float, float, float]] = deque(maxlen=60)
        self._intervals: deque[int] = deque(maxlen=60)
        self._stamp = self._dropped = self._refused = 0
        self._error, self._error_time, self._said = "", 0.0, ""
        self._heard = time.monotonic()

    def silent_for(self, seconds: float) -> bool:
        return time.monotonic() - self._heard > seconds

    @contextmanager
    def frame(self, stamp: int) -> Iterator[None]:
        """Times the work on a frame. Whatever goes wrong in it ends here, and is reported."""
        self._heard = began = time.monotonic()
        try:
            yield
        except Exception as error:  # noqa: BLE001 - no frame may kill a node
            self._refused, self._error_time = self._refused + 1, began
            self._error = str(error) if isinstance(error, InputError) else repr(error)
        else:
            self._frames.append((began, time.monotonic() - began, (self._now() - stamp) / 1e9))
        self._count_gap(stamp)

    def _count_gap(self, stamp: int) -> None:
        """Images carry no sequence number, so drops are read off the gaps between stamps."""
        interval, self._stamp = stamp - self._stamp, stamp
        if 0 < interval < SILENT_SECONDS * 1e9:
            self._intervals.append(interval)
            usual = sorted(self._intervals)[len(self._intervals) // 4]
            self._dropped += max(round(interval / usual) - 1, 0)

    def status(self, node: str, device: str) -> DiagnosticStatus:
        level, text = DiagnosticStatus.OK, "Tracking."
        latency = median(frame[2] for frame in self._frames) if self._frames else 0.0
        same_clock = abs(latency) < OTHER_CLOCK_SECONDS
        if self.silent_for(SILENT_SECONDS):
            level, text = DiagnosticStatus.ERROR, self._silence()
        elif time.monotonic() - self._error_time < SILENT_SECONDS:
            level, text = DiagnosticStatus.ERROR, self._error
        elif not self._frames:
            level, text = DiagnosticStatus.WARN, "Starting."
        elif warning := self.warning():
            level, text = DiagnosticStatus.WARN, warning
        elif not same_clock:
            level = DiagnosticStatus.WARN
            text = (
                f"Tracking, but the stamps are not of this node's clock: {abs(latency):.0f} s off. "
                "For a replay, set use_sim_time and play with --clock."
            )
        if self._frames or level == DiagnosticStatus.ERROR:
            if (gist := re.sub(r"\d", "", text.split(":")[0])) != self._said:
                logger.log(
                    logging.INFO if level == DiagnosticStatus.OK else logging.WARNING,
                    "%s: %s",
                    self.name,
                    text,
                )
            self._said = gist
        values: dict[str, object] = {
            "device": device,
            "dropped": self._dropped,
            "refused": self._refused,
            "rate_hz": 0,
            **self.counts,
        }
        if len(self._frames) > 1 and not self.silent_for(SILENT_SECONDS):
            began, work, _ = zip(*self._frames, strict=True)
            values["rate_hz"] = round((len(began) - 1) / (began[-1] - began[0]), 1)
            values["work_ms"] = round(median(work) * 1e3, 2)
            if same_clock:
                values["latency_ms"] = round(latency * 1e3, 2)
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        return DiagnosticStatus(
            level=level, name=f"{node}: {self.name}", message=text, hardware_id=device, values=pairs
        )
