"""Results as JSON lines, as a row for each joint, and as a row for each hand."""

import csv
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.kinematics.hand import JOINT_NAMES
from hand_pose_tracking.recordings.output import Run, Sink
from hand_pose_tracking.recordings.results import Result

HAND_FIELDS = "id side confidence joints joint_confidence position orientation pinch grab gesture"
BODY_FIELDS = "id confidence names pixels joint_confidence joints"
JOINT_COLUMNS = "stamp kind id side confidence joint x y z column row joint_confidence"
TABLE_COLUMNS = (
    "frame source stamp frame_id id side body_id confidence x y z qx qy qz qw "
    "fingertip_gap pinch grab gesture"
)


@contextmanager
def json_lines(path: Path, run: Run) -> Iterator[Sink]:
    def fields(found: object, names: str) -> dict[str, object]:
        return {name: getattr(found, name) for name in names.split()}

    def hand_fields(hand: Hand, result: Result) -> dict[str, object]:
        plain = fields(hand, HAND_FIELDS)
        plain["ray"] = ray._asdict() if (ray := hand.ray) else None
        plain["body_id"] = result.body_ids.get(hand.id)
        return plain | ({"robot": result.robots[hand.id].joints} if result.robots else {})

    def write(number: int, result: Result) -> None:
        line = {
            "stamp": result.frame.stamp,
            "hands": [hand_fields(hand, result) for hand in result.hands or ()],
            "bodies": [fields(body, BODY_FIELDS) for body in result.bodies or ()],
        }
        print(json.dumps(line, default=lambda a: a.astype(float).round(6).tolist()), file=file)

    with path.open("w", encoding="utf-8") as file:
        yield write


@contextmanager
def joint_rows(path: Path, run: Run) -> Iterator[Sink]:
    """A frame with nobody in it has one row, with only its stamp."""

    def write_joints(about: list[object], names: tuple[str, ...], *columns: np.ndarray) -> None:
        for name, row in zip(names, np.column_stack(columns).round(6).tolist(), strict=True):
            table.writerow([*about, name, *("" if np.isnan(value) else value for value in row)])

    def write(number: int, result: Result) -> None:
        stamp, depth = result.frame.stamp, result.frame.depth
        for hand in result.hands or ():
            assert depth
            about = [stamp, "hand", hand.id, hand.side, round(hand.confidence, 4)]
            pixels = depth.camera.project(hand.joints)
            write_joints(about, run.skeleton.joints, hand.joints, pixels, hand.joint_confidence)
        for body in result.bodies or ():
            joints = np.full((len(body.names), 3), np.nan) if body.joints is None else body.joints
            about = [stamp, "body", body.id, "", round(body.confidence, 4)]
            write_joints(about, body.names, joints, body.pixels, body.joint_confidence)
        if not result.hands and not result.bodies:
            table.writerow([stamp, *[""] * JOINT_COLUMNS.count(" ")])

    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(JOINT_COLUMNS.split())
        yield write


@contextmanager
def hand_rows(path: Path, run: Run) -> Iterator[Sink]:
    angles = JOINT_NAMES if run.skeleton.landmarks else ()
    thumb, index = (finger[-1] for finger in run.skeleton.fingers[:2])

    def write(number: int, result: Result) -> None:
        frame = result.frame
        for hand in result.hands or ():
            row = [number, _as_text(frame.source), frame.stamp, _as_text(frame.frame_id)]
            row += [hand.id, hand.side, result.body_ids.get(hand.id)]
            gap = math.dist(hand.joints[thumb], hand.joints[index])
            state = (hand.confidence, *hand.position, *hand.orientation, gap, hand.pinch, hand.grab)
            joints = [hand.angles[name] for name in angles]
            joints += [result.robots[hand.id].joints[name] for name in run.robot_joints]
            table.writerow([*row, *_rounded(state), hand.gesture, *_rounded(joints)])

    # A file's name need not be UTF-8.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow([*TABLE_COLUMNS.split(), *angles, *(f"robot_{n}" for n in run.robot_joints)])
        yield write


def _rounded(numbers: Sequence[float]) -> list[float]:
    return np.array(numbers, float).round(6).tolist()


def _as_text(text: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
