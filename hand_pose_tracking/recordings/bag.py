"""ROS 1 and ROS 2 bags as messages: whole, split, compressed or cut off."""

import logging
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from rosbags.serde import SerdeError

from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.recordings.folder import natural_order
from hand_pose_tracking.recordings.indexed import IndexedMcap, IndexedRosbag
from hand_pose_tracking.recordings.records import Record, unpacked
from hand_pose_tracking.recordings.salvage import salvaged
from hand_pose_tracking.recordings.types import typestore

SUFFIXES = (".bag", ".bag.active", ".mcap", ".db3", ".mcap.zstd", ".db3.zstd")

logger = logging.getLogger(__name__)


def bag_files(path: Path) -> list[Path]:
    """A bag's files in order; none if it is no bag."""
    path = path.parent if path.name == "metadata.yaml" else path
    files = natural_order(path.iterdir()) if path.is_dir() else [path]
    bags = [
        file for file in files if file.name.endswith(SUFFIXES) and not file.name.startswith(".")
    ]
    # Playing a compressed bag leaves its unpacked copy beside it.
    return [file for file in bags if file.suffix != ".zstd" or file.with_suffix("") not in bags]


@dataclass(frozen=True)
class Topic:
    kind: str
    count: int


class Entry(NamedTuple):
    topic: str
    message: Any
    nanoseconds: int
    """When it was recorded."""
    file: Path
    trailer: bytes = b""
    """What the RealSense SDK adds to an Image: its depth unit."""


class Bag:
    def __init__(self, path: Path) -> None:
        if not (files := bag_files(path)) or not path.exists():
            raise InputError(f"{path} is no bag. Give a .bag, .mcap or .db3 file, or its folder.")
        self.path, opened = path, ExitStack()
        weakref.finalize(self, opened.close)
        self._files = [_BagFile(file, opened, alone=len(files) == 1) for file in files]
        counts = sum((file.counts for file in self._files), Counter[tuple[str, str]]())
        self.topics = {topic: Topic(kind, count) for (topic, kind), count in counts.items()}
        if not self.topics:
            raise InputError(f"{path} holds no readable message. It is empty, damaged or no bag.")

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        for file in self._files:
            for record in file.records(topics):
                with reading(file.path, f"a bag with {record.kind} on {record.topic}"):
                    message, trailer = _deserialised(record, ros1=file.ros1)
                yield Entry(record.topic, message, record.nanoseconds, file.path, trailer)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        return ((entry.topic, entry.message) for entry in self.entries(topics))

    def first(self, topic: str) -> Any:
        for entry in self.entries([topic]):
            return entry.message
        raise InputError(f"{self.path} is damaged: it lists {topic}, but holds no message of it.")

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, topic in self.topics.items() if topic.kind in kinds]


def _deserialised(record: Record, *, ros1: bool) -> tuple[Any, bytes]:
    store = typestore(ros1=ros1)
    if not ros1:
        return store.deserialize_cdr(unpacked(record.data), record.kind), b""
    try:
        return store.deserialize_ros1(record.data, record.kind), b""
    except (SerdeError, AssertionError):
        if record.kind != IMAGE:
            raise
        return store.deserialize_ros1(record.data[:-4], record.kind), record.data[-4:]


class _BagFile:
    """Read through its index for as long as that works, and from there on without."""

    def __init__(self, path: Path, opened: ExitStack, *, alone: bool) -> None:
        self.path, self._alone, self._warned = path, alone, False
        self.ros1 = path.suffix in (".bag", ".active")
        self._plain = _unpacked_copy(path, opened) if path.suffix == ".zstd" else path
        self._indexed: IndexedMcap | IndexedRosbag | None = None
        self.counts = Counter[tuple[str, str]]()
        with _until_damage():
            kind = IndexedMcap if self._plain.suffix == ".mcap" else IndexedRosbag
            self._indexed = kind(self._plain, opened)
            self.counts = +self._indexed.counts
        if not self.counts:
            self._indexed = None
            self.counts = Counter((record.topic, record.kind) for record in self.records(None))

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        given, seen = Counter[str](), Counter[str]()
        if self._indexed and topics is not None:
            with _until_damage():
                for record in self._indexed.records(topics):
                    given[record.topic] += 1
                    yield record
                return
        with _until_damage():
            for record in salvaged(self._plain, topics):
                seen[record.topic] += 1
                if seen[record.topic] > given[record.topic]:
                    yield record
            return
        if not self._warned and (seen or self.counts):
            logger.warning("%s is cut off or damaged. Using the messages before that.", self.path)
        elif not self._warned and not self._alone:
            logger.warning("%s is cut off or damaged, and has no message to use.", self.path)
        self._warned = True


@contextmanager
def _until_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception:  # noqa: BLE001 - each parser has its own ways to fail
        pass


def _unpacked_copy(file: Path, opened: ExitStack) -> Path:
    target = Path(opened.enter_context(tempfile.TemporaryDirectory())) / file.stem
    # What a cut-off file lacks is reported when it is read.
    with zstandard.open(file) as source, target.open("wb") as sink, suppress(zstandard.ZstdError):
        shutil.copyfileobj(source, sink)
    return target
