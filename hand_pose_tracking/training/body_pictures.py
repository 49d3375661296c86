"""A body data set at the size that training needs, in memory or packed into one small file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_tracking.body.crop import Torso
from hand_pose_tracking.body.motion import MotionMeter, MotionSettings, motion_feature
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.images import shrink
from hand_pose_tracking.datasets.bodies import People, people_of
from hand_pose_tracking.datasets.source import Source

TORSO_PIXELS, LARGEST_TORSO_PIXELS, HAND_PIXELS = 62, 90, 18
LONGEST_SIDE, EMPTY_SIDE = 448, 288
"""Of a picture in which everybody is labelled, and of one without people."""
AROUND = np.array([[-1.5, -1.1], [1.5, 1.8]])
"""What is kept around a neck, in torso heights, where other people may lack labels."""
MOTION_SHRINK, HALF_MOTION = 4, 3.0
"""Motion is kept at a quarter of the size, in bytes: 255 m / (m + HALF_MOTION) for m pixels."""


@dataclass(frozen=True)
class Picture:
    rgb: np.ndarray
    motion: np.ndarray | None
    joints: np.ndarray
    """(people, 9, 2), NaN where there is no label."""
    complete: bool


def pictures_of(source: Source, motion: MotionSettings, every: int = 1) -> list[Picture]:
    """A `path` that ends in .npz is what `pack` wrote."""
    if source.folder.suffix == ".npz":
        return _unpacked(source.folder)
    pictures: list[Picture] = []
    meter = MotionMeter(motion)
    images = tqdm(people_of(source, motion.offset), source.name, unit="image", disable=None)
    for number, image in enumerate(images):
        if number % every == 0:
            pictures.extend(_reduced(image, meter))
    if not pictures:
        raise InputError(f"{source.path} has nobody with labelled shoulders in '{source.split}'.")
    return pictures


def _reduced(image: People, meter: MotionMeter) -> Iterator[Picture]:
    torsos = [torso for joints in image.joints if (torso := Torso.of_joints(joints))]
    whole = np.array(image.rgb.shape[1::-1])
    if not torsos and not image.complete:
        return
    scale = min(EMPTY_SIDE / whole.max(), 1)
    if torsos:
        sizes = [torso.size for torso in torsos]
        scale = min(TORSO_PIXELS / np.median(sizes), LARGEST_TORSO_PIXELS / max(sizes), 1)
    if image.complete:
        scale = min(scale, LONGEST_SIDE / whole.max())
    size = np.maximum(np.rint(whole * scale), 1).astype(int)
    start, end = np.zeros(2, int), size
    if not image.complete:
        corners = np.vstack([torso.neck + torso.size * AROUND for torso in torsos])
        joints = image.joints.reshape(-1, 2) * scale
        points = np.vstack([corners * scale, joints - HAND_PIXELS, joints + HAND_PIXELS])
        start = np.nanmin(points, 0).astype(int).clip(0, size - 1)
        end = np.nanmax(points, 0).astype(int).clip(start + 1, size)
    part = np.s_[start[1] : end[1], start[0] : end[0]]
    motion = None
    if image.other is not None and meter.settings.uses_flow:
        moved = motion_feature("magnitude", image.rgb, meter.between(image.rgb, image.other))
        moved = cv2.resize(moved * (size[0] / moved.shape[1]), tuple(size.tolist()))[part]
        small = tuple(np.maximum((end - start) // MOTION_SHRINK, 1).tolist())
        motion = shrink(np.rint(255 * moved / (moved + HALF_MOTION)).astype(np.uint8), small)
    joints = (image.joints + 0.5) * size / whole - 0.5 - start
    rgb = cv2.resize(image.rgb, tuple(size.tolist()), interpolation=cv2.INTER_AREA)[part].copy()
    yield Picture(rgb, motion, joints, image.complete)


def pack(pictures: list[Picture], path: Path, quality: int) -> None:
    """Writes them as WebP of this `quality`, from 1 to 100."""
    options = [cv2.IMWRITE_WEBP_QUALITY, quality]
    files = [
        np.empty(0, np.uint8) if image is None else cv2.imencode(".webp", image, options)[1]
        for picture in pictures
        for image in (picture.rgb[..., ::-1], picture.motion)
    ]
    np.savez_compressed(
        path,
        files=np.concatenate(files),
        lengths=[len(file) for file in files],
        joints=np.concatenate([picture.joints for picture in pictures]).astype(np.float16),
        people=[len(picture.joints) for picture in pictures],
        complete=[picture.complete for picture in pictures],
    )


def _unpacked(path: Path) -> list[Picture]:
    with reading(path, "pictures packed by tools/pack_bodies.py"), np.load(path) as stored:
        files = np.split(stored["files"], np.cumsum(stored["lengths"])[:-1])
        labels = np.split(stored["joints"].astype(float), np.cumsum(stored["people"])[:-1])
        return [
            Picture(
                cv2.cvtColor(cv2.imdecode(colour, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB),  # type: ignore[arg-type]
                cv2.imdecode(motion, cv2.IMREAD_GRAYSCALE) if len(motion) else None,
                joints,
                bool(complete),
            )
            for colour, motion, joints, complete in zip(
                files[::2], files[1::2], labels, stored["complete"], strict=True
            )
        ]
