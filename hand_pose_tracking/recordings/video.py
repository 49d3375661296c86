"""Video files."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import check_size


def open_video(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Expected a video.")
    # An absolute path, so that FFmpeg never takes a name for a protocol.
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not video.isOpened():
        raise InputError(f"{path} is no video that can be decoded. It may be damaged or cut off.")
    check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    return video


def video_frames(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Seconds and RGB of every frame. It decodes to the end: headers misstate their length."""
    video, stamp = open_video(path), None
    interval = 1 / (video.get(cv2.CAP_PROP_FPS) or 30)
    try:
        while (read := video.read())[0]:
            stated = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp = stated if stamp is None or stated > stamp else stamp + interval
            yield stamp, cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
    finally:
        video.release()
    if stamp is None:
        raise InputError(f"{path} has no frame that can be decoded. It may be damaged or cut off.")
