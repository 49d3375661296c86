"""A bag's serialised messages, and their unpacking within a limit."""

import bz2
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import zstandard
from lz4.frame import LZ4FrameDecompressor
from mcap.records import Chunk, McapRecord
from mcap.stream_reader import breakup_chunk

from hand_pose_tracking.core.errors import InputError

MAX_RECORD_BYTES = 2**29
PART_BYTES = 2**22
ZSTD_MAGIC, LZ4_MAGIC, BZ2_MAGIC = b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"BZh"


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
    if not data.startswith((ZSTD_MAGIC, LZ4_MAGIC, BZ2_MAGIC)):
        return data
    parts, size = [], 0
    for part in _parts(data):
        parts.append(part)
        check_record_size(size := size + len(part))
    return b"".join(parts)


def _parts(data: bytes) -> Iterator[bytes]:
    if data.startswith(ZSTD_MAGIC):
        yield from zstandard.ZstdDecompressor().read_to_iter(data, write_size=PART_BYTES)
        return
    stream = bz2.BZ2Decompressor() if data.startswith(BZ2_MAGIC) else LZ4FrameDecompressor()
    yield stream.decompress(data, PART_BYTES)
    while not stream.eof:
        if not (part := stream.decompress(b"", PART_BYTES)) and not stream.eof:
            raise EOFError("a compressed record is incomplete")
        yield part


def chunk_records(chunk: Chunk) -> Iterator[McapRecord]:
    check_record_size(chunk.uncompressed_size)
    plain = replace(chunk, compression="", data=unpacked(chunk.data))
    yield from breakup_chunk(plain, validate_crc=True)
