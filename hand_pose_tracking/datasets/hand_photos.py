"""Photographs of hands with a model's labels, as `tools/label_hands.py` writes them."""

import json

import numpy as np

from hand_pose_tracking.core.errors import reading
from hand_pose_tracking.core.images import read_colour
from hand_pose_tracking.core.picture import LabelledPicture
from hand_pose_tracking.datasets.sampling import HELD_OUT
from hand_pose_tracking.datasets.source import Source


class HandPhotos:
    """The test split is every tenth hundred of the files: neighbours are often nearly alike."""

    def __init__(self, source: Source) -> None:
        self._folder = source.folder
        with reading(path := self._folder / "labels.json", "the labels of tools/label_hands.py"):
            rows = json.loads(path.read_bytes())
            self.backgrounds = [
                read_colour(self._folder / row["file"])
                for row in rows
                if row["kind"] == "background"
            ]
            self._rows: dict[str, list[tuple[str, np.ndarray, np.ndarray]]] = {}
            for number, row in enumerate(rows):
                if (number // 100 % round(1 / HELD_OUT) == 1) == (source.split == "test"):
                    joints = np.array(row["joints"], float).reshape(-1, 21, 3)
                    right = np.nan_to_num(np.array(row["right"], float), nan=0.5)
                    self._rows.setdefault(row["kind"], []).append((row["file"], joints, right))
            self.count = len(self._rows["close_up"]) + len(self._rows["whole"])

    def any(self, rng: np.random.Generator, kind: str) -> LabelledPicture:
        """`kind` is `close_up` or `whole`."""
        name, joints, right = self._rows[kind][rng.integers(len(self._rows[kind]))]
        rgb = read_colour(self._folder / name)
        return LabelledPicture(rgb, joints, right, np.ones(len(joints)), exact=False)
