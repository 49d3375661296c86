"""Results drawn over their frames, as an .mp4."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.recordings.drawing import overlay, robot_panel
from hand_pose_tracking.recordings.output import Run, Sink
from hand_pose_tracking.recordings.results import RECENT, Result

_NAME = b"hand_pose_tracking overlay"
SIGNATURE = struct.pack(">I4s", 8 + len(_NAME), b"free") + _NAME
"""A box that players skip. At a file's end, it tells an overlay from a camera's recording."""
OPENING_FRAMES = 12
"""They decide the video's rate and layout."""


class _Pictures:
    """Depth and colour that come in turns are each shown at their latest."""

    def __init__(self, opening: list[Result], *, with_robot: bool) -> None:
        self._with_robot = with_robot
        self._hands = next((r for r in opening if r.hands is not None), None)
        self._bodies = next((r for r in opening if r.bodies is not None), None)
        self._colour = next((r.frame for r in opening if r.frame.colour), None)

    def draw(self, number: int, result: Result) -> np.ndarray:
        frame = result.frame
        self._hands = self._hands if result.hands is None else result
        self._bodies = self._bodies if result.bodies is None else result
        self._colour = frame if frame.colour else self._colour
        depth, hands = (self._hands.frame.depth, self._hands.hands) if self._hands else (None, None)
        rgb, bodies = (
            (self._bodies.frame.rgb, self._bodies.bodies) if self._bodies else (None, None)
        )
        colour = self._colour.colour if self._colour else None
        if self._colour and colour and self._hands:
            # A picture that is out of date is not drawn on: the hands would float beside it.
            if abs(self._colour.stamp - frame.stamp) < RECENT:
                rgb = colour.pixels if frame.rgb is None else frame.rgb
            elif result.hands is None:
                hands = None
            else:
                rgb = None
        picture = overlay(depth, hands or [], rgb, bodies or [], colour=colour, number=number)
        if not self._with_robot:
            return picture
        robots = self._hands.robots if self._hands else {}
        outlines = {id_: robot.outline for id_, robot in robots.items()}
        return np.hstack([picture, robot_panel(len(picture), hands or [], outlines)])


class _Video:
    def __init__(self, path: Path, run: Run) -> None:
        self._path, self._run, self._count = path, run, 0
        self._opening: list[Result] = []
        self._started: tuple[_Pictures, cv2.VideoWriter, tuple[int, int]] | None = None

    def write(self, number: int, result: Result) -> None:
        if self._started:
            pictures, writer, size = self._started
            writer.write(_letterboxed(pictures.draw(number, result), size))
            self._count += 1
        else:
            self._opening.append(result)
            if len(self._opening) == OPENING_FRAMES:
                self._start()

    def _start(self) -> None:
        opening, self._opening = self._opening, []
        pictures = _Pictures(opening, with_robot=bool(self._run.robot_joints))
        height, width = pictures.draw(0, opening[0]).shape[:2]
        size = (max(width // 2 * 2, 16), max(height // 2 * 2, 16))
        intervals = np.diff([result.frame.stamp for result in opening])
        forward = intervals[intervals > 0]
        rate = float(np.clip(1 / forward.mean(), 1, 240).round(2)) if len(forward) else 30.0
        writer = cv2.VideoWriter(
            str(self._path.resolve()), cv2.VideoWriter.fourcc(*"mp4v"), rate, size
        )
        if not writer.isOpened():
            raise InputError(
                f"Cannot start {self._path.name}: the disk is full, or this OpenCV cannot write a "
                f"{size[0]}x{size[1]} .mp4."
            )
        self._started = (pictures, writer, size)
        for number, result in enumerate(opening):
            self.write(number, result)

    def finish(self) -> None:
        if self._opening:
            self._start()
        if not self._started:
            raise InputError("There is no frame to write a video of.")
        self._started[1].release()
        with self._path.open("ab") as file:
            file.write(SIGNATURE)
        # OpenCV reports no failure to write, so the file is read back, undecoded.
        written = cv2.VideoCapture(
            str(self._path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1]
        )
        if sum(iter(written.grab, False)) != self._count:
            raise InputError(f"{self._path.name} could not be written whole. Is the disk full?")


@contextmanager
def overlay_video(path: Path, run: Run) -> Iterator[Sink]:
    video = _Video(path, run)
    yield video.write
    video.finish()


def _letterboxed(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    if picture.shape[1::-1] == size:
        return picture
    scale = min(size[0] / picture.shape[1], size[1] / picture.shape[0])
    return cv2.warpAffine(picture, scale * np.eye(2, 3), size)
