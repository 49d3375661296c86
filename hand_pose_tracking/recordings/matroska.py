"""Matroska's elements, for the tracks and attachments that OpenCV does not give."""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from hand_pose_tracking.recordings.records import MAX_RECORD_BYTES

MAGIC = b"\x1a\x45\xdf\xa3"
SEGMENT, INFO, TRACKS, ATTACHMENTS, CLUSTER = (
    0x18538067,
    0x1549A966,
    0x1654AE6B,
    0x1941A469,
    0x1F43B675,
)
TIME_SCALE, DURATION, CLUSTER_TIME = 0x2AD7B1, 0x4489, 0xE7
BLOCK_GROUP, BLOCK, SIMPLE_BLOCK = 0xA0, 0xA1, 0xA3
TRACK_ENTRY, TRACK_NUMBER, TRACK_NAME, CODEC_PRIVATE = 0xAE, 0xD7, 0x536E, 0x63A2
FRAME_DURATION, VIDEO, WIDTH, HEIGHT = 0x23E383, 0xE0, 0xB0, 0xBA
ATTACHED_FILE, FILE_NAME, FILE_DATA = 0x61A7, 0x466E, 0x465C
ENTERED = (SEGMENT, TRACKS, ATTACHMENTS, CLUSTER, BLOCK_GROUP)


def elements(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each id with its content. What is in an `ENTERED` element follows it, so that the size of
    one that was never closed does not matter. Raises EOFError where the file is cut or damaged."""
    stated_end = 0
    while first := stream.read(1):
        id_ = whole(_variable(stream, first))
        size = _without_marker(_variable(stream, stream.read(1)))
        if id_ in ENTERED:
            if id_ == SEGMENT and size & (size + 1):  # all ones stand for an unknown size
                stated_end = stream.tell() + size
            yield id_, b""
        elif size > MAX_RECORD_BYTES or len(content := stream.read(size)) < size:
            raise EOFError("an element is incomplete")
        else:
            yield id_, content
    if stream.tell() < stated_end:
        raise EOFError("it is shorter than it says")


def children(content: bytes) -> dict[int, bytes]:
    return dict(elements(BytesIO(content)))


def whole(content: bytes) -> int:
    return int.from_bytes(content, "big")


def block(content: bytes) -> tuple[int, int, memoryview]:
    """Its track's number, its time from its cluster's, and its data."""
    stream = BytesIO(content)
    track = _without_marker(_variable(stream, stream.read(1)))
    time = int.from_bytes(stream.read(2), "big", signed=True)
    return track, time, memoryview(content)[stream.tell() + 1 :]


def _variable(stream: BinaryIO, first: bytes) -> bytes:
    """The bytes of a number, whose leading zero bits say how many more there are."""
    more = 8 - whole(first).bit_length()
    if more == 8 or len(rest := stream.read(more)) < more:
        raise EOFError("a number is incomplete")
    return first + rest


def _without_marker(number: bytes) -> int:
    return whole(number) & ((1 << 7 * len(number)) - 1)
