"""Readers of the body data sets: published ones, a teacher's labels, and pictures of nobody.

Pixels count from 0.
"""

import json
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from hand_pose_tracking.body.crop import Torso
from hand_pose_tracking.core.errors import InputError, reading, unknown
from hand_pose_tracking.core.images import read_colour
from hand_pose_tracking.datasets.shapes import shapes_on
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.recordings.folder import image_files
from hand_pose_tracking.recordings.video import video_frames

# Where each set keeps the joints of `UPPER_BODY`. -1: it has no such joint.
FLIC_JOINTS = [16, 0, 3, 1, 4, 2, 5, 6, 9]
JHMDB_JOINTS = [-1, 4, 3, 8, 7, 12, 11, 6, 5]
LSP_JOINTS = [-1, 9, 8, 10, 7, 11, 6, 3, 2]
COCO_JOINTS = [0, 5, 6, 7, 8, 9, 10, 11, 12]
FLIC_NEIGHBOURS = 10
JHMDB_EVERY = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class People:
    """An image and everybody who is labelled in it."""

    rgb: np.ndarray
    other: np.ndarray | None
    """The frame to measure motion against."""
    joints: np.ndarray
    """(people, 9, 2), NaN where there is no label."""
    boxes: np.ndarray | None = None
    """(people, 4): the torso boxes of a set that gives them."""
    complete: bool = False
    """Whether everybody in the image is labelled."""
    hidden: np.ndarray | None = None
    """(people, 9): the joints that are labelled as covered, where a set says so."""

    def torsos(self) -> list[Torso | None]:
        if self.boxes is None:
            return [Torso.of_joints(joints) for joints in self.joints]
        return [Torso.of_box(*box) for box in self.boxes]


def flic_labels(folder: Path, split: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each person's file name, joints and torso box."""
    with reading(path := folder / "examples.mat", "FLIC's labels"):
        examples = loadmat(path, squeeze_me=True)["examples"]
        examples = examples[examples[f"is{split}"] == 1]
        joints = np.stack(examples["coords"]).transpose(0, 2, 1)[:, FLIC_JOINTS] - 1
        return examples["filepath"].tolist(), joints, np.stack(examples["torsobox"]) - 1


def flic(folder: Path, split: str, offset: int) -> Iterator[People]:
    """Motion is against the frame at `offset` in `images`, or else the nearest that is there."""
    names, joints, boxes = flic_labels(folder, split)
    steps = sorted(
        {offset, *range(-FLIC_NEIGHBOURS, FLIC_NEIGHBOURS + 1)} - {0}, key=lambda s: abs(s - offset)
    )
    present = {path.name for path in (folder / "images").glob("*.jpg")}
    # A few images have people of both splits, or follow an image of the other split.
    held_out = set(flic_labels(folder, "test")[0] if split == "train" else ())
    present -= held_out
    for name, rows in _grouped(names).items():
        if name in held_out:
            continue
        movie, _, number = Path(name).stem.rpartition("-")
        others = [n for step in steps if (n := f"{movie}-{int(number) + step:08d}.jpg") in present]
        other = read_colour(folder / "images" / others[0]) if others else None
        yield People(read_colour(folder / "images" / name), other, joints[rows], boxes[rows])


def jhmdb(folder: Path, split: str, offset: int) -> Iterator[People]:
    """Every fifth frame of split 1. At a clip's ends, motion is against its first or last frame."""
    if not (lists := sorted((folder / "splits").glob("*_test_split1.txt"))):
        raise InputError(f"{folder / 'splits'} has no *_test_split1.txt. Is this J-HMDB's folder?")
    unlabelled = []
    for listing in lists:
        action = listing.name.removesuffix("_test_split1.txt")
        with reading(listing, "a J-HMDB split"):
            entries = dict(
                line.split() for line in listing.read_text().splitlines() if line.strip()
            )
        for name in (
            name for name, mark in entries.items() if mark == {"train": "1", "test": "2"}[split]
        ):
            labels = folder / "joint_positions" / action / Path(name).stem / "joint_positions.mat"
            if not labels.exists():
                unlabelled.append(labels)
                continue
            with reading(labels, "J-HMDB's joints"):
                joints = _picked(loadmat(labels)["pos_img"].T - 1, JHMDB_JOINTS)
            frames = [rgb for _, rgb in video_frames(folder / "videos" / action / name)]
            for t in range(JHMDB_EVERY - 1, min(len(frames), len(joints)), JHMDB_EVERY):
                other = frames[min(max(t + offset, 0), len(frames) - 1)]
                yield People(frames[t], other, joints[t, None])
    if unlabelled:
        logger.warning(
            "Left out %d clips without labels, such as %s.", len(unlabelled), unlabelled[0]
        )


def lsp(folder: Path, split: str, offset: int) -> Iterator[People]:
    if split != "train":
        raise InputError("LSP-extended has a training split only.")
    with reading(path := folder / "joints.mat", "LSP-extended's joints"):
        labels = loadmat(path)["joints"].transpose(2, 0, 1)
        joints = _picked(np.where(labels[..., 2:] > 0, labels[..., :2] - 1, np.nan), LSP_JOINTS)
    for number, person in enumerate(joints, 1):
        yield People(read_colour(folder / "images" / f"im{number:05d}.jpg"), None, person[None])


def coco(folder: Path, split: str, offset: int) -> Iterator[People]:
    """The test split is val2017's images of odd id. All other images are for training."""
    files = {path.name: path for path in folder.rglob("*.jpg")}
    parts = {part: _coco_labels(folder, part) for part in ("train2017", "val2017")}
    if not any(parts.values()):
        raise InputError(
            f"{folder} has neither annotations/person_keypoints_val2017.json nor "
            "labels/val2017/*.txt. Is this COCO's folder?"
        )
    for part, labels in parts.items():
        for name, (people, relative) in sorted(labels.items()):
            held_out = part == "val2017" and Path(name).stem[-1] in "13579"
            # Labels of train2017 often come without its 18 GB of images.
            if held_out == (split == "test") and (part == "val2017" or name in files):
                rgb = read_colour(files.get(name, folder / part / name))
                joints = people[..., :2] * (rgb.shape[1::-1] if relative else 1)
                joints[people[..., 2] == 0] = np.nan
                yield People(rgb, None, joints, complete=True, hidden=people[..., 2] == 1)


def _coco_labels(folder: Path, part: str) -> dict[str, tuple[np.ndarray, bool]]:
    """For each image, its people's x, y and visibility, and whether those are in image sizes."""

    def joints_of(keypoints: list[list[float]]) -> np.ndarray:
        return np.array(keypoints, float).reshape(-1, 17, 3)[:, COCO_JOINTS]

    if (path := folder / "annotations" / f"person_keypoints_{part}.json").exists():
        with reading(path, "COCO keypoints"):
            content, people = json.loads(path.read_bytes()), defaultdict(list)
            for person in content["annotations"]:
                if any(person["keypoints"]) and not person.get("iscrowd"):
                    people[person["image_id"]].append(person["keypoints"])
            return {
                image["file_name"]: (joints_of(people[image["id"]]), False)
                for image in content["images"]
            }
    if not (files := list((folder / "labels" / part).glob("*.txt"))):
        return {}
    labels = {path.name: (joints_of([]), True) for path in folder.rglob(f"{part}/*.jpg")}
    for path in files:
        with reading(path, "COCO keypoints in YOLO's layout"):
            rows = [list(map(float, row.split()[5:])) for row in path.read_text().splitlines()]
            labels[f"{path.stem}.jpg"] = joints_of([row for row in rows if row]), True
    return labels


def taught(folder: Path, split: str, offset: int) -> Iterator[People]:
    """Videos and pictures of one person, with the labels of `tools/label_bodies.py`."""
    if split != "train":
        raise InputError("A teacher's labels are for training only.")
    if not (files := sorted(folder.rglob("*.npy"))):
        raise InputError(f"{folder} has no labels. Run tools/label_bodies.py on it.")
    for file in files:
        with reading(file, "a teacher's labels"):
            labels, path = np.load(file).reshape(-1, 1, 9, 2), file.with_suffix("")
        frames = video_frames(path) if len(labels) > 1 else [(0.0, read_colour(path))]
        earlier: deque[np.ndarray] = deque(maxlen=abs(offset))
        for (_, rgb), joints in zip(frames, labels, strict=False):
            if np.isfinite(joints).any():
                yield People(rgb, earlier[0] if earlier else None, joints)
            earlier.append(rgb)


def nobody(folder: Path, split: str, offset: int) -> Iterator[People]:
    """A folder of pictures without people. Its last tenth is the test split."""
    if not (files := image_files(folder)):
        raise InputError(f"{folder} has no images.")
    first_test = len(files) * 9 // 10
    for file in files[:first_test] if split == "train" else files[first_test:]:
        yield People(read_colour(file), None, np.empty((0, 9, 2)), complete=True)


def shapes(folder: Path, split: str, offset: int) -> Iterator[People]:
    """The pictures of `nobody`, with drawn things in front that resemble people."""
    rng = np.random.default_rng(0)
    for image in nobody(folder, split, offset):
        yield replace(image, rgb=shapes_on(image.rgb, rng))


READERS: dict[str, Callable[[Path, str, int], Iterator[People]]] = {
    "flic": flic,
    "jhmdb": jhmdb,
    "lsp": lsp,
    "coco": coco,
    "taught": taught,
    "nobody": nobody,
    "shapes": shapes,
}


def people_of(source: Source, offset: int) -> Iterator[People]:
    if source.name not in READERS:
        raise unknown("body data set", source.name, READERS)
    return islice(READERS[source.name](source.folder, source.split, offset), source.frames)


def _picked(joints: np.ndarray, columns: list[int]) -> np.ndarray:
    return np.where(np.array(columns)[:, None] < 0, np.nan, joints[:, columns])


def _grouped(names: list[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name].append(row)
    return rows
