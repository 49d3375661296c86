"""Times the trackers through the API, by stage, and through the command."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.errors import InputError
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.labelled import LabelledFrame
from hand_pose_tracking.recordings.opening import Input
from hand_pose_tracking.recordings.rendered import write_labelled_bag
from hand_pose_tracking.recordings.video import video_frames

SIZES = ((424, 240), (640, 480), (1280, 720))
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


def _by_stage(tracker: Any, stages: tuple[str, str], calls: Iterable[tuple[Any, ...]]) -> Row:
    times: dict[str, list[float]] = {stage: [] for stage in stages}
    for stage in stages:
        getattr(tracker, stage).update = _timed(getattr(tracker, stage).update, times[stage])
    update = _timed(tracker.update, totals := [])  # type: ignore[var-annotated]
    found = [len(update(*arguments)) for arguments in calls]
    means = {
        f"{'first' if stage == stages[0] else 'second'}_stage_ms": float(np.mean(times[stage]))
        for stage in stages
    }
    return statistics(totals) | means | {"found": float(np.mean(found))}


def time_hands(tracker: HandTracker, frames: list[LabelledFrame]) -> Row:
    return _by_stage(
        tracker,
        ("finder", "estimator"),
        ((f.depth.pixels, f.depth.camera, f.stamp) for f in frames),
    )


def time_bodies(tracker: BodyTracker, videos: list[Path], size: tuple[int, int]) -> Row:
    frames = (frame for video in videos for frame in video_frames(video))
    return _by_stage(
        tracker, ("meter", "estimator"), ((fitted(rgb, size), stamp) for stamp, rgb in frames)
    )


def fitted(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled to fit a frame of this size, with its edges drawn out to fill it."""
    scale = min(size[0] / rgb.shape[1], size[1] / rgb.shape[0])
    shift = (np.array(size) - scale * np.array(rgb.shape[1::-1])) / 2
    return cv2.warpAffine(
        rgb, np.column_stack([scale * np.eye(2), shift]), size, borderMode=cv2.BORDER_REPLICATE
    )


def time_command(source: Path | list[LabelledFrame], options: list[str]) -> Row:
    """`hand-pose track` from start to exit, beside the decoding of its input alone."""
    with tempfile.TemporaryDirectory() as folder:
        if not isinstance(source, Path):
            write_labelled_bag(Path(folder, "scene.mcap"), source)
            source = Path(folder, "scene.mcap")
        began = time.perf_counter()
        count = sum(1 for _ in Input(source).open().frames())
        decoded = time.perf_counter()
        command = [
            sys.executable,
            "-m",
            "hand_pose_tracking.cli.main",
            "track",
            str(source),
            *options,
        ]
        subprocess.run([*command, "-o", f"{folder}/out.jsonl"], check=True, capture_output=True)
        return {
            "frames": count,
            "total_s": time.perf_counter() - decoded,
            "decoding_s": decoded - began,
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
