"""A bag's serialised messages, and their unpacking within a limit."""

import bz2
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

import lz4.frame
import zstandard
from mcap.records import Chunk, McapRecord
from mcap.stream_reader import breakup_chunk

from hand_pose_tracking.core.errors import InputError

MAX_RECORD_BYTES = 2**29
OPENERS = {
    b"\x28\xb5\x2f\xfd": zstandard.open,
    b"\x04\x22\x4d\x18": lz4.frame.open,
    b"BZh": bz2.open,
}


class Record(NamedTuple):
    topic: str
    kind: str
    nanoseconds: int
    """When it was recorded."""
    data: bytes


def check_record_size(size: int) -> None:
    if size > MAX_RECORD_BYTES:
        raise InputError(
            f"A record of the bag unpacks to over {MAX_RECORD_BYTES >> 20} MiB, the limit. "
            "Rewrite it with smaller chunks."
        )


def unpacked(data: bytes) -> bytes:
    """These bytes, decompressed if need be. The libraries would do that without a limit."""
    opener = next((OPENERS[magic] for magic in OPENERS if data.startswith(magic)), None)
    if not opener:
        return data
    parts, size = [], 0
    with opener(BytesIO(data)) as stream:  # type: ignore[operator]
        while part := stream.read(2**22):
            parts.append(part)
            check_record_size(size := size + len(part))
    return b"".join(parts)


def chunk_records(chunk: Chunk) -> Iterator[McapRecord]:
    check_record_size(chunk.uncompressed_size)
    plain = replace(chunk, compression="", data=unpacked(chunk.data))
    yield from breakup_chunk(plain, validate_crc=True)
