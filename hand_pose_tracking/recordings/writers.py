"""Results into files: all of them whole, or none, and never over a recording."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from mcap.reader import SeekingReader

from hand_pose_tracking.cameras.topics import COMPRESSED, IMAGE
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.recordings import matroska
from hand_pose_tracking.recordings.bag_output import LIBRARY, result_bag
from hand_pose_tracking.recordings.output import Run, Sink
from hand_pose_tracking.recordings.records import ZSTD_MAGIC
from hand_pose_tracking.recordings.results import Result
from hand_pose_tracking.recordings.text_output import joint_rows, json_lines
from hand_pose_tracking.recordings.video_output import SIGNATURE, overlay_video

Format = Callable[[Path, Run], AbstractContextManager[Sink]]
FORMATS: dict[str, Format] = {
    ".jsonl": json_lines,
    ".csv": joint_rows,
    ".mcap": result_bag,
    ".mp4": overlay_video,
}
MCAP_MAGIC = b"\x89MCAP"
OTHER_RECORDINGS = (b"#ROSBAG", b"SQLite format", b"RIFF", ZSTD_MAGIC, matroska.MAGIC)


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write {path}. End its name in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def spare_recording(path: Path) -> None:
    """Refuses to replace a bag or a video, unless it holds nothing but our results."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(16)
        if start.startswith(MCAP_MAGIC):
            recorded = True
            with suppress(Exception):  # one that is cut off is a recording all the more likely
                file.seek(0)
                reader = SeekingReader(file)
                if reader.get_header().library == LIBRARY and (summary := reader.get_summary()):
                    recorded = any(s.name in (IMAGE, COMPRESSED) for s in summary.schemas.values())
        elif start[4:8] in (b"ftyp", b"moov", b"mdat"):
            file.seek(max(path.stat().st_size - len(SIGNATURE), 0))
            recorded = file.read() != SIGNATURE
        else:
            recorded = start.startswith(OTHER_RECORDINGS)
    if recorded:
        raise InputError(
            f"{path} may hold a camera's recording. Choose another name, or delete it."
        )


def write_outputs(outputs: Mapping[Path, Format], results: Iterable[Result], run: Run) -> None:
    for path in outputs:
        spare_recording(path)
    with ExitStack() as stack:
        drafts = [stack.enter_context(atomic(path)) for path in outputs]
        sinks = [
            stack.enter_context(opened(draft, run))
            for opened, draft in zip(outputs.values(), drafts, strict=True)
        ]
        for number, result in enumerate(results):
            for write in sinks:
                write(number, result)
