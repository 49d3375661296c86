import threading

import pytest

from hand_pose_tracking import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.ahead import FRAMES_AHEAD, read_ahead


def test_frames_come_in_order_and_then_the_error():
    def damaged():
        yield from map(Frame, range(9))
        raise InputError("cut off")

    frames = read_ahead(damaged())
    assert [next(frames).nanoseconds for _ in range(9)] == list(range(9))
    with pytest.raises(InputError, match="cut off"):
        next(frames)


def test_a_reader_that_is_left_stays_near_and_is_closed_by_its_own_thread():
    threads = []

    def endless():
        try:
            while True:
                threads.append(threading.get_ident())
                yield Frame(0)
        finally:
            threads.append(threading.get_ident())

    frames = read_ahead(endless())
    next(frames)
    frames.close()
    assert len(threads) == FRAMES_AHEAD + 2
    assert len(set(threads) - {threading.get_ident()}) == len(set(threads)) == 1
