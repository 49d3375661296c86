"""Sound bag files, read by the libraries through their index."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from mcap.reader import SeekingReader
from mcap.records import Chunk, Message
from mcap.stream_reader import StreamReader
from rosbags import rosbag1, rosbag2

from hand_pose_tracking.recordings.records import (
    MAX_RECORD_BYTES,
    Record,
    check_record_size,
    chunk_records,
    unpacked,
)


class IndexedMcap:
    def __init__(self, path: Path, opened: ExitStack) -> None:
        self._file = opened.enter_context(path.open("rb"))
        summary = SeekingReader(self._file, record_size_limit=MAX_RECORD_BYTES).get_summary()
        if not summary or not summary.statistics or not summary.chunk_indexes:
            raise LookupError("it has no index")
        self._chunks = sorted(summary.chunk_indexes, key=lambda index: index.chunk_start_offset)
        self._channels = {
            id_: (channel.topic, getattr(summary.schemas.get(channel.schema_id), "name", ""))
            for id_, channel in summary.channels.items()
        }
        self.counts = Counter[tuple[str, str]]()
        for id_, count in summary.statistics.channel_message_counts.items():
            self.counts[self._channels[id_]] += count

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        wanted = {id_ for id_, (topic, _) in self._channels.items() if topic in topics}
        for index in self._chunks:
            if index.message_index_offsets and wanted.isdisjoint(index.message_index_offsets):
                continue
            check_record_size(index.uncompressed_size)
            self._file.seek(index.chunk_start_offset)
            reader = StreamReader(
                self._file, skip_magic=True, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES
            )
            if not isinstance(chunk := next(reader.records), Chunk):
                raise LookupError("its index is wrong")
            for record in chunk_records(chunk):
                if isinstance(record, Message) and record.channel_id in wanted:
                    yield Record(*self._channels[record.channel_id], record.log_time, record.data)


class IndexedRosbag:
    """A ROS 1 bag, or a ROS 2 bag in SQLite."""

    def __init__(self, path: Path, opened: ExitStack) -> None:
        self._reader: rosbag1.Reader | rosbag2.Reader
        if path.suffix == ".db3":
            if Path(f"{path}-wal").exists():
                raise LookupError("it was not closed: its last messages are in a log beside it")
            self._reader = opened.enter_context(rosbag2.Reader(path))
        else:
            self._reader = opened.enter_context(rosbag1.Reader(path))
            unpack = lru_cache(4)(unpacked)  # depth and colour take turns in a chunk
            for place, chunk in self._reader.chunks.items():
                check_record_size(chunk.datasize)
                self._reader.chunks[place] = chunk._replace(decompressor=unpack)
        self.counts = Counter[tuple[str, str]]()
        for connection in self._reader.connections:
            self.counts[connection.topic, connection.msgtype] += connection.msgcount

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if connections := [each for each in self._reader.connections if each.topic in topics]:
            for connection, nanoseconds, data in self._reader.messages(connections):
                yield Record(connection.topic, connection.msgtype, nanoseconds, data)
