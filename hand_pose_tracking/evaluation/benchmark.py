"""Times the trackers through the API, by stage, and through the command."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.evaluation.at_work import Clip
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.recordings.bag_output import write_frames
from hand_pose_tracking.recordings.opening import Input
from hand_pose_tracking.recordings.video import video_frames

SIZES = ((424, 240), (640, 480), (1280, 720))
MOST_VIDEO_FRAMES = 700
"""They are held in memory: 2 GB at the largest size."""
CLIPS_APART = 3600
REPEATS = 5
Row = dict[str, float]


def statistics(milliseconds: Sequence[float]) -> Row:
    """The mean counts the frames in which the whole image is searched; the median may not."""
    median, tail = np.percentile(milliseconds, (50, 99)).tolist()
    return {"mean_ms": float(np.mean(milliseconds)), "median_ms": median, "p99_ms": tail}


def _timed(function: Callable[..., Any], times: list[float]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments, **options)
        times.append(1000 * (time.perf_counter() - began))
        return result

    return call


def time_api(frames: list[Frame], model: str, machine: dict[str, Any]) -> Row:
    """The first stage is finding and cropping, or flow. The second is the joints."""
    tracker: Any = (HandTracker if frames[0].depth else BodyTracker)(model, **machine)
    stages = (tracker.finder if frames[0].depth else tracker.meter), tracker.estimator
    first, second, totals = [], [], []  # type: ignore[var-annotated]
    for stage, times in zip((*stages, tracker), (first, second, totals), strict=True):
        stage.update = _timed(stage.update, times)
    images = ((f.depth.pixels, f.depth.camera) if f.depth else (f.rgb,) for f in frames)
    found = [len(tracker.update(*image, f.stamp)) for image, f in zip(images, frames, strict=True)]
    means = {"first_stage_ms": first, "second_stage_ms": second, "found": found}
    return statistics(totals) | {name: float(np.mean(values)) for name, values in means.items()}


def time_clip(clip: Clip, model: str, machine: dict[str, Any], *, colour: bool) -> Row:
    """Each repeat starts with no hand known, so that finding it counts."""
    tracker: Any = HandTracker(model, **machine)
    tracker.finder.load_colour()
    times: list[float] = []
    tracker.update = _timed(tracker.update, times)
    for _ in range(REPEATS):
        clip.tracked(tracker, clip.colours(colour=colour))
    return statistics(times)


def filmed_person(videos: list[Path], size: tuple[int, int], rate: float) -> list[Frame]:
    """The first `MOST_VIDEO_FRAMES` of the videos. Tracking starts anew with each."""
    frames = (
        Frame(round((number / rate + clip * CLIPS_APART) * NANOSECONDS), rgb=_fitted(rgb, size))
        for clip, video in enumerate(videos)
        for number, (_, rgb) in enumerate(video_frames(video))
    )
    return list(islice(frames, MOST_VIDEO_FRAMES))


def _fitted(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled to fit a frame of this size, with its edges drawn out to fill it."""
    scale = min(size[0] / rgb.shape[1], size[1] / rgb.shape[0])
    shift = (np.array(size) - scale * np.array(rgb.shape[1::-1])) / 2
    return cv2.warpAffine(
        rgb, np.column_stack([scale * np.eye(2), shift]), size, borderMode=cv2.BORDER_REPLICATE
    )


def time_command(
    frames: list[Frame],
    model: str,
    machine: dict[str, Any],
    write: Callable[[Path, list[Frame]], None] = write_frames,
) -> Row:
    """`hand-pose track` on a bag: its start, and its time a frame beside that of decoding alone."""
    flags = [word for key, value in machine.items() for word in (f"--{key}", str(value))]
    with tempfile.TemporaryDirectory() as folder:

        def seconds(part: list[Frame]) -> float:
            write(bag, part)
            command = [sys.executable, "-m", "hand_pose_tracking.cli.main", "track", str(bag)]
            command += ["--model", model, *flags, "-o", f"{folder}/out.jsonl"]
            began = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            return time.perf_counter() - began

        bag = Path(folder, "scene.mcap")
        start, total = seconds(frames[:1]), seconds(frames)
        recording, began = Input(bag).open(), time.perf_counter()
        count = sum(1 for _ in recording.frames())
        decoding = time.perf_counter() - began
    return {
        "frames": count,
        "total_s": total,
        "start_s": start,
        "frame_ms": 1000 * (total - start) / count,
        "decoding_ms": 1000 * decoding / count,
    }


def time_peer(python: str, videos: list[Path]) -> dict[str, Row]:
    command = [python, "-I", str(Path(__file__).with_name("peer.py")), *map(str, videos)]
    try:
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(
            f"{python} cannot run MediaPipe. Install mediapipe==0.10.14 for it."
        ) from error
    return {name: statistics(times) for name, times in json.loads(output.splitlines()[-1]).items()}
