"""Opens a bag, a video or a folder as a recording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.settings import CameraSettings
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.images import as_rgb, read_image
from hand_pose_tracking.recordings.bag import Bag, bag_files
from hand_pose_tracking.recordings.bag_frames import NO_CALIBRATION, bag_recording
from hand_pose_tracking.recordings.folder import image_files
from hand_pose_tracking.recordings.recording import Recording
from hand_pose_tracking.recordings.video import open_video, video_frames


@dataclass(frozen=True)
class Input:
    path: Path
    calibration: Calibration | None = None
    """Of the depth images. It goes before a bag's own."""
    settings: CameraSettings = field(default_factory=CameraSettings)
    depth_topic: str | None = None
    colour_topic: str | None = None
    rate: float = 30.0
    """Of a folder's frames, in Hz."""
    mode: str | None = None
    """`hands`, `body` or `both`; by default whatever the input has images for."""

    def open(self) -> Recording:
        if not self.path.exists():
            raise InputError(
                f"{self.path} does not exist. Give a bag, a video or a folder of images."
            )
        if bag_files(self.path):
            topics = (self.depth_topic, self.colour_topic)
            recording = bag_recording(
                Bag(self.path), self.calibration, self.settings, *topics, self.mode
            )
        elif files := image_files(self.path):
            recording = self._images(files)
        elif self.path.is_dir():
            raise InputError(
                f"{self.path} holds neither a bag nor images. Give the folder that does."
            )
        else:
            recording = self._video()
        if self.mode in ("hands", "both") and not recording.has_depth:
            raise InputError(f"{self.path} has no depth, which hands need. Use --mode body.")
        if self.mode in ("body", "both") and not recording.has_colour:
            raise InputError(f"{self.path} has no colour, which bodies need. Use --mode hands.")
        return recording

    def _video(self) -> Recording:
        def frames() -> Iterator[Frame]:
            for stamp, rgb in video_frames(self.path):
                yield Frame(round(stamp * NANOSECONDS), rgb=self.settings.colour(rgb))

        count = int(open_video(self.path).get(cv2.CAP_PROP_FRAME_COUNT))
        return Recording(frames, count if count > 0 else None, has_depth=False, has_colour=True)

    def _images(self, files: list[Path]) -> Recording:
        """Names that differ only in their numbers are a series: one of depth, one of colour."""
        series: dict[str, bool] = {}
        kinds: dict[bool, list[Path]] = {True: [], False: []}
        for file in files:
            pattern = re.sub(r"\d+", "#", file.name)
            if pattern not in series:
                series[pattern] = _is_depth(read_image(file))
            kinds[series[pattern]].append(file)
        depths, colours = kinds[True], kinds[False]
        if depths and (self.mode == "hands" or (not self.mode and len(colours) != len(depths))):
            colours = []
        if self.mode == "body" and (not self.calibration or len(colours) != len(depths)):
            depths = []
        if depths and colours and len(depths) != len(colours):
            raise InputError(
                f"{self.path} has {len(depths)} depth and {len(colours)} colour images. "
                "Track one kind, with --mode."
            )
        if depths and not self.calibration:
            raise InputError(f"{self.path} {NO_CALIBRATION}")

        def frames() -> Iterator[Frame]:
            for number in range(len(depths or colours)):
                depth = rgb = None
                if depths and self.calibration:
                    pixels = read_image(depths[number])
                    try:
                        depth = self.settings.depth(pixels, self.calibration)
                    except InputError as error:
                        raise InputError(f"{depths[number]}: {error}") from None
                if colours:
                    rgb = self.settings.colour(as_rgb(read_image(colours[number])))
                yield Frame(round(number * NANOSECONDS / self.rate), depth=depth, rgb=rgb)

        return Recording(frames, len(depths or colours), bool(depths), bool(colours))


def _is_depth(pixels: np.ndarray) -> bool:
    return pixels.ndim == 2 and pixels.dtype != np.uint8
