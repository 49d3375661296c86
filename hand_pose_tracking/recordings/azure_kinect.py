"""What an Azure Kinect's recorder writes: Matroska with raw depth, colour and the calibration."""

import json
import logging
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hand_pose_tracking.cameras.azure_kinect import azure_rig
from hand_pose_tracking.cameras.image_messages import colour_pixels, depth_pixels
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings import matroska as mkv
from hand_pose_tracking.recordings.merging import merged
from hand_pose_tracking.recordings.recording import (
    COLOUR_FRAME,
    DEPTH_FRAME,
    NO_CALIBRATION,
    InputSettings,
    Recording,
)

# A track's four-character code, its encoding in ROS, and the bytes of a pixel in a row.
ENCODINGS = {
    b"b16g": ("16UC1", 2),
    b"NV12": ("nv12", 1),
    b"YUY2": ("yuyv", 2),
    b"BGRA": ("bgra8", 4),
}

logger = logging.getLogger(__name__)


@dataclass
class Heading:
    """What comes before the images."""

    tracks: dict[bytes, dict[int, bytes]] = field(default_factory=dict)
    attachments: dict[bytes, bytes] = field(default_factory=dict)
    info: dict[int, bytes] = field(default_factory=dict)

    @property
    def tick(self) -> int:
        """Nanoseconds."""
        return mkv.whole(self.info.get(mkv.TIME_SCALE, b"")) or 1_000_000


def azure_heading(path: Path) -> Heading | None:
    """None if this is not such a recording with depth."""
    heading = Heading()
    with path.open("rb") as file, suppress(EOFError):
        if file.peek(4)[:4] != mkv.MAGIC:
            return None
        for id_, content in mkv.elements(file):
            if id_ == mkv.CLUSTER:
                break
            if id_ == mkv.INFO:
                heading.info = mkv.children(content)
            elif id_ == mkv.TRACK_ENTRY:
                track = mkv.children(content)
                heading.tracks[track.get(mkv.TRACK_NAME, b"")] = track
            elif id_ == mkv.ATTACHED_FILE:
                item = mkv.children(content)
                heading.attachments[item.get(mkv.FILE_NAME, b"")] = item.get(mkv.FILE_DATA, b"")
    return heading if b"DEPTH" in heading.tracks else None


def azure_recording(heading: Heading, given: InputSettings) -> Recording:
    path, settings = given.path, given.settings
    lens, colour_lens, extrinsics = (
        given.calibration,
        given.colour_calibration,
        given.depth_to_colour,
    )
    if attached := heading.attachments.get(b"calibration.json"):
        with reading(path, "an Azure Kinect's recording, with its calibration"):
            rig = azure_rig(json.loads(attached.rstrip(b"\0")))
        lens, colour_lens = lens or rig.depth, colour_lens or rig.colour
        extrinsics = rig.depth_to_colour if extrinsics is None else extrinsics
    if not lens:
        raise InputError(f"{path} {NO_CALIBRATION}")
    names = (
        [b"DEPTH", b"COLOR"] if given.wants_colour and b"COLOR" in heading.tracks else [b"DEPTH"]
    )

    def stream(name: bytes) -> Iterator[Frame]:
        good, bad, first_error = 0, 0, None
        for stamp, image in _images(path, heading, name) if name in names else ():
            try:
                if name == b"DEPTH":
                    frame = Frame(stamp, DEPTH_FRAME, settings.depth(depth_pixels(image), lens))
                else:
                    rgb = colour_pixels(image)
                    frame = settings.colour_frame(stamp, COLOUR_FRAME, rgb, colour_lens)
            except InputError as error:
                bad, first_error = bad + 1, first_error or error
            else:
                good += 1
                yield replace(frame, source=str(path))
        if name == b"DEPTH" and not good:
            raise InputError(f"{path} has no usable depth image. {first_error or 'It is cut off.'}")
        if bad:
            logger.warning("Skipped %d bad images in %s. The first: %s", bad, path, first_error)

    def frames() -> Iterator[Frame]:
        return merged(
            stream(b"DEPTH"), stream(b"COLOR"), partial(settings.joined, extrinsics=extrinsics)
        )

    ticks, count = heading.info.get(mkv.DURATION, b""), None
    interval = mkv.whole(heading.tracks[b"DEPTH"].get(mkv.FRAME_DURATION, b""))
    with suppress(struct.error, ArithmeticError, ValueError):
        (duration,) = struct.unpack(">f" if len(ticks) == 4 else ">d", ticks)
        count = round(duration * heading.tick / interval) + 1
    read = f"the depth{' and colour' * (len(names) - 1)} of an Azure Kinect in {path}"
    return Recording(frames, count, has_depth=True, has_colour=len(names) > 1, description=read)


def _images(path: Path, heading: Heading, name: bytes) -> Iterator[tuple[int, Any]]:
    """A track's stamps, and its images with the fields of a ROS message."""
    with reading(path, "an Azure Kinect's recording"):
        track = heading.tracks[name]
        number, video = mkv.whole(track[mkv.TRACK_NUMBER]), mkv.children(track[mkv.VIDEO])
        width, height = (mkv.whole(video[side]) for side in (mkv.WIDTH, mkv.HEIGHT))
    fields: dict[str, Any] = {"format": "jpeg"}
    if raw := ENCODINGS.get(track.get(mkv.CODEC_PRIVATE, b"")[16:20]):  # in a BITMAPINFOHEADER
        fields = {"encoding": raw[0], "step": raw[1] * width, "is_bigendian": True}
    start = 0
    try:
        with path.open("rb") as file:
            for id_, content in mkv.elements(file):
                if id_ == mkv.CLUSTER_TIME:
                    start = mkv.whole(content)
                elif id_ in (mkv.BLOCK, mkv.SIMPLE_BLOCK):
                    its_track, time, data = mkv.block(content)
                    if its_track == number:
                        image = SimpleNamespace(width=width, height=height, data=data, **fields)
                        yield (start + time) * heading.tick, image
    except EOFError:
        if name == b"DEPTH":
            logger.warning("%s is cut off or damaged. Using the images before that.", path)
