"""Video files."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.images import check_size
from hand_pose_tracking.recordings.recording import InputSettings, Recording

LONGEST_DAMAGE = 1000
"""Reads that may fail in a row before the end is taken to have come. There, they cost nothing."""

logger = logging.getLogger(__name__)


def open_video(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Expected a video.")
    # An absolute path, so that FFmpeg never takes a name for a protocol.
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not video.isOpened():
        raise InputError(f"{path} is no video that can be decoded. It may be damaged or cut off.")
    video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    return video


def video_frames(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Seconds and RGB of every frame that decodes, whatever length the header states."""
    video, stamp, failures = open_video(path), None, 0
    interval = 1 / (video.get(cv2.CAP_PROP_FPS) or 30)
    try:
        while failures < LONGEST_DAMAGE:
            decoded, bgr = video.read()
            failures = 0 if decoded else failures + 1
            if decoded:
                stated = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
                stamp = stated if stamp is None or stated > stamp else stamp + interval
                yield stamp, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    finally:
        video.release()
    if stamp is None:
        raise InputError(f"{path} has no frame that can be decoded. It may be damaged or cut off.")


def video_recording(given: InputSettings) -> Recording:
    path = given.path
    stated = max(int(open_video(path).get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    def frames() -> Iterator[Frame]:
        count = 0
        for count, (stamp, rgb) in enumerate(video_frames(path), 1):  # noqa: B007
            yield Frame(
                round(stamp * NANOSECONDS), rgb=given.settings.colour(rgb), source=str(path)
            )
        if count < stated - 1:  # some containers state only a duration, which is rounded
            logger.warning(
                "%s may be cut off or damaged: %d of the %d frames that it states were decoded.",
                path,
                count,
                stated,
            )

    return Recording(frames, stated or None, False, True, f"the colour video {path}")
