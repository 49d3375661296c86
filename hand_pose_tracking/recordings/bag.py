"""ROS 1 and ROS 2 bags as messages: whole, split, compressed or cut off."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard
from rosbags.highlevel import AnyReader

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.recordings.folder import natural_order
from hand_pose_tracking.recordings.storage import Record, records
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


class Bag:
    def __init__(self, path: Path) -> None:
        self.path, self._damaged = path, set[Path]()
        self._scratch = tempfile.TemporaryDirectory()
        if not (files := bag_files(path)) or not path.exists():
            raise InputError(f"{path} is no bag. Give a .bag, .mcap or .db3 file, or its folder.")
        self._files = [self._unpacked(file) if file.suffix == ".zstd" else file for file in files]
        counts: Counter[tuple[str, str]] = Counter()
        for file in self._files:
            counts.update(self._count(file))
        self.topics = {
            topic: Topic(kind, count) for (topic, kind), count in counts.items() if count
        }
        if not self.topics:
            raise InputError(f"{path} holds no readable message. It is empty, damaged or no bag.")

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        for file in self._files:
            for record in self._records(file, topics):
                store = typestore(ros1=record.ros1)
                with reading(file, f"a bag with {record.kind} on {record.topic}"):
                    message = (store.deserialize_ros1 if record.ros1 else store.deserialize_cdr)(
                        record.data, record.kind
                    )
                yield record.topic, message

    def first(self, topic: str) -> Any:
        for _, message in self.messages([topic]):
            return message
        raise InputError(f"{self.path} is damaged: it lists {topic}, but holds no message of it.")

    def _count(self, file: Path) -> Counter[tuple[str, str]]:
        counts: Counter[tuple[str, str]] = Counter()
        try:
            with AnyReader([file], default_typestore=typestore(ros1=False)) as reader:
                for connection in reader.connections:
                    counts[connection.topic, connection.msgtype] += connection.msgcount
        except Exception:  # noqa: BLE001 - whatever is wrong with the index, the messages may be whole
            counts.clear()
        return (
            counts
            if counts.total()
            else Counter(record[:2] for record in self._records(file, None))
        )

    def _records(self, file: Path, topics: Collection[str] | None) -> Iterator[Record]:
        count = 0
        try:
            for count, record in enumerate(records(file, topics), 1):  # noqa: B007
                yield record
        except InputError:
            raise
        except Exception:  # noqa: BLE001 - each parser has its own ways to fail
            if count and file not in self._damaged:
                logger.warning(
                    "%s is cut off or damaged. Using the messages before that.", file.name
                )
            elif file not in self._damaged and len(self._files) > 1:
                logger.warning("%s is cut off or damaged, and has no message to use.", file.name)
            self._damaged.add(file)

    def _unpacked(self, file: Path) -> Path:
        target = Path(self._scratch.name) / file.stem
        # What a cut-off file lacks is reported when it is read.
        with (
            zstandard.open(file) as source,
            target.open("wb") as sink,
            suppress(zstandard.ZstdError),
        ):
            shutil.copyfileobj(source, sink)
        return target
