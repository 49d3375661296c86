"""Text files with a frame's joints on each line."""

import re
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.errors import InputError, reading


def read_joints(path: Path, joints: int) -> tuple[list[str], np.ndarray]:
    """Each line's leading file name, or "", and its numbers as (N, joints, 3).

    A first line with a single number, as in MSRA, states how many follow.
    """
    with reading(path, "a text file of joints"):
        lines = path.read_text("utf-8-sig").splitlines()
    rows: list[list[float]] = []
    names, stated = [], None
    for number, line in enumerate(lines, 1):
        words = [] if line.startswith("# ") else re.findall(r'[^\s,;"]+', line)
        if not rows and len(words) == 1 and words[0].isdigit():
            stated = int(words[0])
        elif words:
            names.append(words.pop(0) if re.search(r"\.[A-Za-z]{3}$", words[0]) else "")
            if len(words) != 3 * joints:
                raise InputError(
                    f"{path}, line {number}: {len(words)} values, not 3 for {joints} joints. "
                    "Is it cut off, written with decimal commas, or of another data set?"
                )
            try:
                rows.append([float(word) for word in words])
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}. Give numbers only.") from None
    if not rows or stated not in (None, len(rows)):
        raise InputError(
            f"{path} is cut off: it has {len(rows)} frames of {stated or 'at least 1'}."
        )
    return names, np.array(rows).reshape(-1, joints, 3)
