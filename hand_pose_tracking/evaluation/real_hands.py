"""Checks on real depth frames without joint labels: the finger score, and finding and following."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import read_image
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker

KINECT1 = Camera(525, 525, 320, 240)
KINECT2 = Camera(363.9, 363.9, 255.4, 206.3)
SR305 = Camera(476.007, 476.007, 313.683, 242.755)
SEVEN_SCENES = Camera(585, 585, 320, 240)
# Index, middle, ring and little finger.
EXTENDED = {
    letter: tuple(mark == "|" for mark in marks)
    for marks, letters in {
        "....": "aemnst",
        "|...": "dgl",
        "||..": "hruv",
        "|||.": "w",
        "...|": "iy",
        ".|||": "f",
        "||||": "b",
    }.items()
    for letter in letters
}


def extended_fingers(joints: np.ndarray) -> tuple[bool, ...]:
    fingers = joints[np.array(MEDIAPIPE.fingers[1:])]
    reach = np.linalg.norm(fingers - joints[0], axis=2)
    length = np.linalg.norm(np.diff(fingers, axis=1), axis=2).sum(1)
    return tuple(((reach[:, 3] - reach[:, 0]) / length > 0.6).tolist())


def frames_in(folder: Path) -> Iterator[np.ndarray]:
    if not (paths := sorted(folder.rglob("*.png"))):
        raise InputError(f"{folder} has no PNG files. Check the path of the real frames.")
    return map(read_image, paths)


def pasted(crop: np.ndarray) -> np.ndarray:
    frame, (height, width) = np.zeros((480, 640), np.uint16), crop.shape
    frame[(480 - height) // 2 :, (640 - width) // 2 :][:height, :width] = crop
    return frame


def kinect2_hands(tracker: HandTracker, folder: Path) -> list[tuple[float, list[Hand]]]:
    """Stamps and hands of `kinect2`, from its 11th frame."""
    tracker.reset()
    frames = enumerate(frames_in(folder))
    return [(n / 30, tracker.update(pixels, KINECT2, n / 30)) for n, pixels in frames][10:]


def is_raised(hand: Hand) -> bool:
    """In `kinect2`, nothing but the raised hand is within a metre."""
    return bool(hand.position[2] < 1)


def spelling_hands(tracker: HandTracker, folder: Path) -> Iterator[Hand | None]:
    """The best hand in each of a letter's crops, which a reset tracker gets in an empty frame."""
    for crop in frames_in(folder):
        tracker.reset()
        hands = tracker.update(pasted(crop), KINECT1, 0.0)
        yield hands[0] if hands else None


def finger_score(tracker: HandTracker, folder: Path) -> dict[str, Any]:
    """The share of fingerspelling crops in which all four fingers are rightly extended or not."""
    if tracker.skeleton != MEDIAPIPE:
        raise InputError(
            f"The finger score needs MediaPipe's joints, not {tracker.skeleton.name}'s."
        )
    right: dict[str, list[bool]] = {letter: [] for letter in sorted(EXTENDED)}
    missed = 0
    for letter, results in right.items():
        for hand in spelling_hands(tracker, folder / letter):
            missed += not hand
            results.append(hand is not None and extended_fingers(hand.joints) == EXTENDED[letter])
    return {
        "percent": 100 * float(np.concatenate(list(right.values())).mean()),
        "missed": missed,
        "letters": {letter: 100 * float(np.mean(results)) for letter, results in right.items()},
    }


def real_checks(tracker: HandTracker, folder: Path) -> dict[str, Any]:
    """`folder` holds `kinect2`, `sr305`, `empty_rooms` and `fingerspelling`."""

    def sides(name: str, camera: Camera, unit: float) -> Iterator[list[str]]:
        for pixels in frames_in(folder / name):
            tracker.reset()
            yield [hand.side for hand in tracker.update(pixels, camera, 0.0, unit=unit)]

    stream = [hands for _, hands in kinect2_hands(tracker, folder / "kinect2")]
    raised = [hand for hands in stream for hand in hands if is_raised(hand)]
    tracks = Counter(f"{hand.id} {hand.side}" for hand in raised)
    joints = np.array([hand.joints for hand in raised]).reshape(-1, len(tracker.skeleton.joints), 3)
    lengths = np.linalg.norm(np.diff(joints[:, tracker.skeleton.bones], axis=2), axis=3)
    return {
        "kinect2": {
            "frames": len(stream),
            "tracks": dict(tracks),
            "other_hands": sum(map(len, stream)) - len(raised),
            "bone_deviation_mm": float(lengths.std(0).mean() * 1000) if raised else None,
        },
        "sr305": dict(
            Counter(" ".join(found) or "none" for found in sides("sr305", SR305, 0.000125))
        ),
        "empty_rooms": {"hands": sum(map(len, sides("empty_rooms", SEVEN_SCENES, 0.001)))},
        "finger_score": finger_score(tracker, folder / "fingerspelling"),
    }
