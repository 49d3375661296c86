"""Checks of body tracking on real videos without labels: `rooms` and `signing_clips`."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.body.body import IN_VIEW, Body
from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.skeleton import HIPS, SHOULDERS, WRISTS
from hand_pose_tracking.recordings.video import video_frames

BACKS_TURNED = ((100, 175), (245, 420), (525, 665), (770, 840), (945, 1155), (1260, 1330))
"""Frames of `one_by_one.mp4`."""
CROSSING_FRAMES, EMPTY_FRAME = (330, 600), 0
CROSSING_SPEEDS = (2, 4, 8, 16)
"""Pixels a frame at 30 Hz, of each of the two."""
CUTS = (0.35, 0.6)
"""Where a signer is cut off, from shoulders to hips."""

Frames = Iterable[tuple[float, np.ndarray]]


def real_body_checks(tracker: BodyTracker, folder: Path) -> dict[str, Any]:
    return {
        "one_by_one": one_by_one(tracker, folder),
        "bottles": bottles(tracker, folder),
        "crossings": crossings(tracker, folder),
        "cut_at_the_chest": cut_at_the_chest(tracker, folder),
    }


def tracked(tracker: BodyTracker, frames: Frames) -> list[list[Body]]:
    tracker.reset()
    return [tracker.update(rgb, stamp) for stamp, rgb in frames]


def one_by_one(tracker: BodyTracker, folder: Path) -> dict[str, float]:
    results = tracked(tracker, video_frames(folder / "rooms/one_by_one.mp4"))
    turned = [bodies for first, last in BACKS_TURNED for bodies in results[first : last + 1]]
    swapped = [bodies[0].pixels[1, 0] > bodies[0].pixels[2, 0] for bodies in turned if bodies]
    return {
        "backs_missed": len(turned) - len(swapped),
        "backs_swapped_percent": round(100 * float(np.mean(swapped or [1])), 1),
        "frames_with_two": sum(len(bodies) > 1 for bodies in results),
        "ids": len({body.id for bodies in results for body in bodies}),
    }


def bottles(tracker: BodyTracker, folder: Path) -> dict[str, int]:
    results = tracked(tracker, video_frames(folder / "rooms/bottles.mp4"))
    return {"frames": len(results), "with_a_body": sum(map(bool, results))}


def cut_at_the_chest(tracker: BodyTracker, folder: Path) -> dict[str, float]:
    """A wrist is out of view if in the whole frame it is seen a tenth of a torso below the cut."""
    confidences = []
    for path in sorted((folder / "signing_clips").glob("*.mkv")):
        frames = list(video_frames(path))
        whole = tracked(tracker, frames)
        if not whole[0]:
            continue
        neck, hips = (whole[0][0].pixels[part, 1].mean() for part in (SHOULDERS, HIPS))
        for cut in CUTS:
            row = round(neck + cut * (hips - neck))
            parts = tracked(tracker, ((stamp, rgb[:row]) for stamp, rgb in frames))
            for before, after in zip(whole, parts, strict=True):
                if before and after:
                    below = before[0].pixels[WRISTS, 1] > row + 0.1 * (hips - neck)
                    confidences.extend(after[0].joint_confidence[WRISTS][below])
    shown = 100 * float(np.mean(np.array(confidences or [1]) >= IN_VIEW))
    return {"wrists_out_of_view": len(confidences), "reported_percent": round(shown, 1)}


def crossings(
    tracker: BodyTracker, folder: Path, numbers: tuple[int, int] = CROSSING_FRAMES
) -> dict[str, int]:
    """Two people are cut from their frames and slid past each other, each once in front."""
    frames = video_frames(folder / "rooms/one_by_one.mp4")
    wanted = {n: rgb for n, (_, rgb) in enumerate(frames) if n in (*numbers, EMPTY_FRAME)}
    room = wanted[EMPTY_FRAME]
    people = [_cut_out(wanted[number], room) for number in numbers]
    runs = front_kept = both_kept = 0
    for speed, (front, back) in product(CROSSING_SPEEDS, (people, people[::-1])):
        shifts = np.arange(-160, 161, speed)
        results = tracked(tracker, _slid(room, front, back, shifts))
        middle = room.shape[1] / 2
        fronts = {_id_at(bodies, middle + x) for bodies, x in zip(results, shifts, strict=True)}
        backs = {_id_at(results[n], middle - shifts[n]) for n in (0, -1)}
        kept = len(fronts - {None}) == 1
        runs, front_kept = runs + 1, front_kept + kept
        both_kept += kept and len(backs) == 1 and None not in backs
    return {"runs": runs, "front_id_kept": front_kept, "both_ids_kept": both_kept}


def _cut_out(rgb: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frame and its person's mask, shifted so that the upper body is in the middle."""
    changed = (cv2.absdiff(rgb, room).max(2) > 45).astype(np.uint8)
    closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(closed)
    mask = labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    rows, columns = np.nonzero(mask)
    shift = round(rgb.shape[1] / 2 - np.median(columns[rows < np.median(rows)]))
    return np.roll(rgb, shift, 1), np.roll(mask, shift, 1)


def _slid(
    room: np.ndarray,
    front: tuple[np.ndarray, ...],
    back: tuple[np.ndarray, ...],
    shifts: np.ndarray,
) -> Iterator[tuple[float, np.ndarray]]:
    for number, shift in enumerate(shifts):
        frame = room.copy()
        for (rgb, mask), by in ((back, -shift), (front, shift)):
            np.copyto(frame, np.roll(rgb, by, 1), where=np.roll(mask, by, 1)[..., None])
        yield number / 30, frame


def _id_at(bodies: list[Body], column: float) -> int | None:
    """Of the one body whose neck is near this column. None if there are none, or two."""
    near = [body.id for body in bodies if abs(body.pixels[SHOULDERS, 0].mean() - column) < 25]
    return near[0] if len(near) == 1 else None
