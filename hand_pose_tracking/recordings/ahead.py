"""Decoding beside tracking. The decoders and the networks both let go of Python's lock."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from hand_pose_tracking.core.frame import Frame

FRAMES_AHEAD = 4


def read_ahead(source: Iterable[Frame]) -> Generator[Frame, None, None]:
    """The same frames, and any error in its place, from a thread that keeps a few in stock."""

    def generated() -> Generator[Frame, None, None]:
        yield from source

    frames = generated()
    with ThreadPoolExecutor(1) as reader:
        stock = deque(reader.submit(next, frames, None) for _ in range(FRAMES_AHEAD))
        try:
            while frame := stock.popleft().result():
                stock.append(reader.submit(next, frames, None))
                yield frame
        finally:
            reader.submit(frames.close)  # SQLite must be closed by the thread that opened it
