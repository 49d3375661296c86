"""Results as JSON lines, a table, a bag or a video."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mcap.writer import CompressionType, Writer

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.recordings.drawing import overlay
from hand_pose_tracking.recordings.messages import bag_messages, nanoseconds_of
from hand_pose_tracking.recordings.results import Result
from hand_pose_tracking.recordings.types import typestore

COLUMNS = [
    "stamp",
    "kind",
    "id",
    "side",
    "confidence",
    "joint",
    "x",
    "y",
    "z",
    "column",
    "row",
    "joint_confidence",
]


@contextmanager
def mcap_writer(path: Path) -> Iterator[Callable[[str, Any], None]]:
    """A function that writes a message to a topic, at its header's stamp."""
    store, channels = typestore(ros1=False), {}
    with path.open("wb") as file:
        writer = Writer(file, compression=CompressionType.LZ4)
        writer.start("ros2", "hand_pose_tracking")

        def write(topic: str, message: Any) -> None:
            kind = message.__msgtype__
            stamp = nanoseconds_of(getattr(message, "transforms", [message])[0])
            if topic not in channels:
                definition = store.generate_msgdef(kind, ros_version=2)[0].encode()
                schema = writer.register_schema(kind, "ros2msg", definition)
                channels[topic] = writer.register_channel(
                    topic, "cdr", schema, {"offered_qos_profiles": ""}
                )
            writer.add_message(
                channels[topic], stamp, bytes(store.serialize_cdr(message, kind)), stamp
            )

        yield write
        writer.finish()  # type: ignore[no-untyped-call]


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    messages = bag_messages()
    with mcap_writer(path) as write:
        for frame in frames:
            for topic, message in messages.camera(frame).items():
                write(f"/{topic.lstrip('/')}", message)


def _jsonl(path: Path, results: Iterable[Result], skeleton: Skeleton) -> None:
    def plain(found: object) -> dict[str, object]:
        fields = {key: value for key, value in vars(found).items() if key != "skeleton"}
        return {
            k: v.astype(float).round(6).tolist() if isinstance(v, np.ndarray) else v
            for k, v in fields.items()
        }

    with path.open("w", encoding="utf-8") as file:
        for result in results:
            hands, bodies = (
                [plain(each) for each in found or ()] for found in (result.hands, result.bodies)
            )
            print(
                json.dumps({"stamp": result.frame.stamp, "hands": hands, "bodies": bodies}),
                file=file,
            )


def _csv(path: Path, results: Iterable[Result], skeleton: Skeleton) -> None:
    """A row for each joint. A frame with nobody in it has one row, with only its stamp."""

    def numbers(*columns: np.ndarray) -> list[list[object]]:
        return [
            ["" if np.isnan(v) else v for v in row]
            for row in np.column_stack(columns).round(6).tolist()
        ]

    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        for result in results:
            stamp, depth = result.frame.stamp, result.frame.depth
            for hand in result.hands or ():
                assert depth
                rows = numbers(
                    hand.joints, depth.camera.project(hand.joints), hand.joint_confidence
                )
                about = [stamp, "hand", hand.id, hand.side, round(hand.confidence, 4)]
                table.writerows(
                    [*about, name, *row] for name, row in zip(skeleton.joints, rows, strict=True)
                )
            for body in result.bodies or ():
                joints = (
                    np.full((len(body.names), 3), np.nan) if body.joints is None else body.joints
                )
                rows = numbers(joints, body.pixels, body.joint_confidence)
                about = [stamp, "body", body.id, "", round(body.confidence, 4)]
                table.writerows(
                    [*about, name, *row] for name, row in zip(body.names, rows, strict=True)
                )
            if not result.hands and not result.bodies:
                table.writerow([stamp, *[""] * (len(COLUMNS) - 1)])


def _mcap(path: Path, results: Iterable[Result], skeleton: Skeleton) -> None:
    messages = bag_messages()
    with mcap_writer(path) as write:
        for result in results:
            frame = result.frame
            if result.hands is not None:
                write(
                    "/hands",
                    messages.hands(
                        messages.header(frame.nanoseconds, frame.frame_id), result.hands, skeleton
                    ),
                )
            if result.bodies is not None:
                write(
                    "/bodies", messages.bodies(messages.header(*frame.colour_origin), result.bodies)
                )


def _mp4(path: Path, results: Iterable[Result], skeleton: Skeleton) -> None:
    """Depth and colour that come in turns are shown side by side, each at its latest."""
    results = iter(results)
    first = list(islice(results, 12))
    if not first:
        raise InputError("There is no frame to write a video of.")
    intervals = np.diff([result.frame.stamp for result in first])
    forward = intervals[intervals > 0]
    depth = next((result for result in first if result.hands is not None), None)
    colour = next((result for result in first if result.bodies is not None), None)
    video, size = None, (0, 0)
    for result in chain(first, results):
        depth = depth if result.hands is None else result
        colour = colour if result.bodies is None else result
        picture = overlay(
            depth.frame.depth if depth else None,
            (depth.hands if depth else None) or (),
            colour.frame.rgb if colour else None,
            (colour.bodies if colour else None) or (),
        )
        if video is None:
            size = (max(picture.shape[1] // 2 * 2, 16), max(picture.shape[0] // 2 * 2, 16))
            rate = float(np.clip(1 / forward.mean(), 1, 240).round(2)) if len(forward) else 30.0
            video = cv2.VideoWriter(
                str(path.resolve()), cv2.VideoWriter.fourcc(*"mp4v"), rate, size
            )
            if not video.isOpened():
                raise InputError(
                    f"This OpenCV cannot write a {size[0]}x{size[1]} .mp4. Write .jsonl."
                )
        video.write(cv2.resize(picture, size))
    assert video is not None
    video.release()


WRITERS = {".jsonl": _jsonl, ".csv": _csv, ".mcap": _mcap, ".mp4": _mp4}


def write_results(path: Path, results: Iterable[Result], skeleton: Skeleton) -> None:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"Cannot write {path}. End its name in one of {', '.join(WRITERS)}.")
    with atomic(path) as draft:
        WRITERS[path.suffix.lower()](draft, results, skeleton)
