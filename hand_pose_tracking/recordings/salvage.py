"""The messages of a bag file whose index is missing or damaged, read from its start."""

import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import BinaryIO

from mcap.records import Channel, Chunk, Message, Schema
from mcap.stream_reader import StreamReader

from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.recordings.records import MAX_RECORD_BYTES, Record, chunk_records, unpacked


def salvaged(path: Path, topics: Collection[str] | None) -> Iterator[Record]:
    """Raises whatever its parser does at the place where a file is damaged."""
    reader = {".bag": _ros1, ".active": _ros1, ".mcap": _mcap, ".db3": _sqlite}[path.suffix]
    return (record for record in reader(path, topics) if topics is None or record.topic in topics)


def _mcap(path: Path, topics: Collection[str] | None) -> Iterator[Record]:
    schemas: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with path.open("rb") as file:
        for top in StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES).records:
            for record in chunk_records(top) if isinstance(top, Chunk) else [top]:
                if isinstance(record, Schema):
                    schemas[record.id] = record.name
                elif isinstance(record, Channel):
                    channels[record.id] = (record.topic, schemas.get(record.schema_id, ""))
                elif isinstance(record, Message):
                    yield Record(*channels[record.channel_id], record.log_time, record.data)


def _sqlite(path: Path, topics: Collection[str] | None) -> Iterator[Record]:
    # A log beside the file holds its last messages. Without one, nothing need be written anywhere.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
        # This accepts a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        rows = database.execute("SELECT id, name, type FROM topics")
        names = {id_: (name, kind) for id_, name, kind in rows if topics is None or name in topics}
        marks = ",".join("?" * len(names))
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({marks})"
        for id_, nanoseconds, data in database.execute(f"{query} ORDER BY id", list(names)):
            yield Record(*names[id_], nanoseconds, data)


def _ros1(path: Path, topics: Collection[str] | None) -> Iterator[Record]:
    connections: dict[bytes, tuple[str, str]] = {}

    def walk(stream: BinaryIO) -> Iterator[Record]:
        while stream.peek(1):  # type: ignore[attr-defined]
            header = _fields(_block(stream))
            operation, packing = header[b"op"][0], header.get(b"compression")
            if operation == 5 and packing == b"none":
                stream.read(4)  # the chunk's records simply follow, even if it was never closed
                continue
            data = _block(stream)
            if operation == 5:
                yield from walk(BufferedReader(BytesIO(unpacked(data))))
            elif operation == 7:
                kind = _fields(data)[b"type"].decode().replace("/", "/msg/")
                connections[header[b"conn"]] = (header[b"topic"].decode(), kind)
            elif operation == 2:
                sec, nanosec = struct.unpack("<II", header[b"time"])
                yield Record(*connections[header[b"conn"]], sec * NANOSECONDS + nanosec, data)

    with path.open("rb") as file:
        if file.read(13) != b"#ROSBAG V2.0\n":
            raise ValueError("it does not begin as a ROS 1 bag does")
        index = int.from_bytes(_fields(_block(file))[b"index_pos"], "little")
        _block(file)
        yield from walk(file)
        if not 0 < index <= file.tell():
            raise EOFError("its index is missing")


def _block(stream: BinaryIO) -> bytes:
    prefix = stream.read(4)
    size = int.from_bytes(prefix, "little")
    if len(prefix) < 4 or size > MAX_RECORD_BYTES or len(data := stream.read(size)) < size:
        raise EOFError("a record is incomplete")
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    stream, fields = BytesIO(header), {}
    while stream.tell() < len(header):
        name, _, value = _block(stream).partition(b"=")
        fields[name] = value
    return fields
