"""Hands on tables and objects, in real depth with colour: the at-work score, and counts."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.images import read_colour, read_image
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker

LABELLED = ("can", "blocks_above", "blocks_behind", "table")
STILL_REPEATS, STILL_RATE = 10, 30
LEAST_JOINTS = 15
FOUND_WITHIN = 0.05


@dataclass(frozen=True)
class Clip:
    """A folder with `depth/`, `color/`, `about.json` and perhaps `joints.npy`."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        with reading(path := self.folder / "about.json", "a clip's rate and intrinsics"):
            return json.loads(path.read_bytes())

    @cached_property
    def frames(self) -> list[tuple[np.ndarray, np.ndarray, Camera]]:
        """Depth, colour and their camera."""
        lenses = [Camera(*row) for row in self.about["intrinsics"]]
        files = (sorted((self.folder / kind).iterdir()) for kind in ("depth", "color"))
        return [
            (read_image(depth), read_colour(rgb), lenses[min(number, len(lenses) - 1)])
            for number, (depth, rgb) in enumerate(zip(*files, strict=True))
        ]

    def tracked(self, tracker: HandTracker, colours: list[Any]) -> list[list[Hand]]:
        """Each frame's hands, given its entry of `colours`, which may be None."""
        rate, results = self.about["rate"], []
        tracker.reset()
        for number, ((depth, _, camera), rgb) in enumerate(zip(self.frames, colours, strict=True)):
            if not rate:
                tracker.reset()
            for stamp in [number / rate] if rate else np.arange(STILL_REPEATS) / STILL_RATE:
                hands = tracker.update(depth, camera, stamp, color=rgb)
            results.append(hands)
        return results

    def colours(self, *, colour: bool = True) -> list[Any]:
        return [rgb if colour else None for _, rgb, _ in self.frames]

    def errors(self, results: list[list[Hand]]) -> Iterator[tuple[float, bool]]:
        """For each labelled hand in view: the nearest result's mean error, and if its side fits."""
        with reading(path := self.folder / "joints.npy", "a clip's joints"):
            labels = np.load(path).astype(float)
        for (depth, _, camera), truths, hands in zip(self.frames, labels, results, strict=True):
            for truth, side in zip(truths, self.about["sides"], strict=True):
                pixels = camera.project(truth)
                if ((pixels >= 0) & (pixels < depth.shape[::-1])).all(1).sum() >= LEAST_JOINTS:
                    misses = (np.linalg.norm(hand.joints - truth, axis=1) for hand in hands)
                    scored = zip(
                        (float(np.nanmean(miss)) for miss in misses),
                        (h.side == side for h in hands),
                        strict=True,
                    )
                    yield min(scored, default=(np.inf, False))


def at_work_score(errors: list[tuple[float, bool]]) -> dict[str, Any]:
    found = [(error, sided) for error, sided in errors if error < FOUND_WITHIN]
    return {
        "hands": len(errors),
        "found_with_side_percent": 100 * sum(sided for _, sided in found) / len(errors),
        "error_mm": 1000 * float(np.mean([error for error, _ in found])) if found else None,
    }


def at_work_checks(tracker: HandTracker, folder: Path) -> dict[str, Any]:
    if tracker.skeleton != MEDIAPIPE:
        raise InputError(f"These labels are MediaPipe's joints, not {tracker.skeleton.name}'s.")
    names = (*LABELLED, "cube", "head_camera", "two_hands", "robots")
    clips, figures = {name: Clip(folder / name) for name in names}, {}
    for title, colour in (("with_colour", True), ("depth_alone", False)):
        found = {
            name: clip.tracked(tracker, clip.colours(colour=colour)) for name, clip in clips.items()
        }
        errors = [each for name in LABELLED for each in clips[name].errors(found[name])]
        figures[title] = at_work_score(errors) | {
            "cube_frames": sum(map(bool, found["cube"])),
            "head_camera_hands_with_side": sum(map(_sided_by_place, found["head_camera"])),
            "two_hands_results": sum(map(len, found["two_hands"])),
            "robots_false_hands": sum(map(len, found["robots"])),
        }
    return figures


def _sided_by_place(hands: list[Hand]) -> int:
    """To a head camera, the left hand is on the left: of the other hand, or else of the middle."""
    across = [hand.position[0] / hand.position[2] for hand in hands]
    middle = np.mean(across) if len(hands) > 1 else 0
    return sum(bool(x < middle) == (h.side == "left") for x, h in zip(across, hands, strict=True))
