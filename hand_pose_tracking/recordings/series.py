"""Which of a folder's files are depth and which colour, and which belong together."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from hand_pose_tracking.cameras.pairing import paired
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.core.images import check_size, read_image
from hand_pose_tracking.recordings.folder import NUMBER, SUFFIXES, image_files, natural_order

DEPTH_NAME, COLOUR_NAME = re.compile("depth"), re.compile("colou?r|rgb|image|img")
OTHER_NAME = re.compile(r"infra|\b(n?ir|ab|conf|seg)\b|confidence|amplitude|mask|label|disparity")
SMALLEST_SIDE = 16
"""Of an array that is taken for an image, and not for a matrix or for joints."""
EPOCH = 10**9
"""Numbers from here on are taken for times since 1970."""


@dataclass(frozen=True)
class Series:
    """Files whose names differ only in their numbers."""

    pattern: str
    files: list[Path]
    kind: str
    """`depth`, `colour`, `preview` for depth in 8 bits, or `other`."""


def read_pixels(path: Path, *, upright: bool = True) -> np.ndarray:
    """Of an image or a numpy file. Depth that is stored in three channels comes in one."""
    if path.suffix.lower() != ".npy":
        pixels = read_image(path, upright=upright)
    else:
        with reading(path, "a numpy array"):
            pixels = np.squeeze(np.load(path, mmap_mode="r"))
        if pixels.ndim != 2 or min(pixels.shape) < SMALLEST_SIDE:
            return pixels
        check_size(*pixels.shape[::-1])
        pixels = np.array(pixels, order="C")
    if pixels.ndim == 3 and pixels.dtype != np.uint8 and (pixels == pixels[..., :1]).all():
        pixels = np.ascontiguousarray(pixels[..., 0])
    if pixels.ndim == 2 and pixels.dtype.kind in "iu" and pixels.dtype not in (np.uint8, np.uint16):
        pixels = np.where(pixels > 65535, 0, pixels.clip(0)).astype(np.uint16)
    return pixels


def series_in(path: Path) -> list[Series]:
    """Of a folder; where that has no depth itself, also of those in it such as depth/ and rgb/."""
    found = _series(path, "")
    if path.is_dir() and not any(series.kind == "depth" for series in found):
        inside = [
            series
            for folder in sorted(path.iterdir())
            if folder.is_dir() and not folder.name.startswith(".")
            if DEPTH_NAME.search(name := folder.name.lower()) or COLOUR_NAME.search(name)
            for series in _series(folder, f"{folder.name}/")
        ]
        if any(series.kind == "depth" for series in inside) or all(
            s.kind == "other" for s in found
        ):
            has_colour = any(series.kind == "colour" for series in inside)
            return inside + [each for each in found if each.kind != "colour" or not has_colour]
    return found


def _series(folder: Path, prefix: str) -> list[Series]:
    groups = defaultdict(list)
    for file in image_files(folder, (*SUFFIXES, ".npy")):
        groups[prefix + NUMBER.sub("#", file.name)].append(file)
    return [Series(pattern, files, _kind(pattern, files[0])) for pattern, files in groups.items()]


def _kind(pattern: str, file: Path) -> str:
    words = re.sub(r"[^a-z]+", " ", pattern.lower())
    if array := file.suffix.lower() == ".npy":
        try:
            pixels = read_pixels(file)
        except InputError:  # such as pickled labels
            return "other"
    else:
        pixels = read_pixels(file)
    if array and (pixels.ndim != 2 or min(pixels.shape) < SMALLEST_SIDE):
        return "other"
    if pixels.ndim == 2 and pixels.dtype.itemsize > 1:
        return "other" if OTHER_NAME.search(words) else "depth"
    if DEPTH_NAME.search(words) and not re.search(r"(colou?r|rgb) (to |aligned)", words):
        return "preview"
    return "other" if array else "colour"


def chosen(series: list[Series], kind: str) -> list[Series]:
    """Those of a kind. Names decide between several, which must not be of the same moments."""
    found = [each for each in series if each.kind == kind]
    if kind == "colour":
        plain = [
            s for s in found if not OTHER_NAME.search(re.sub("[^a-z]", " ", s.pattern.lower()))
        ]
        if not any(each.kind == "depth" for each in series):
            return found if all(len(each.files) == 1 for each in found) else plain or found
        found = plain
    name = DEPTH_NAME if kind == "depth" else COLOUR_NAME
    found = [each for each in found if name.search(each.pattern.lower())] or found
    numbers = [numbers for each in found for numbers in set(_numbers(each.files)) if numbers]
    if len(numbers) > len(set(numbers)) and max(len(each.files) for each in found) > 1:
        raise InputError(
            f"There are several kinds of {kind} images: {', '.join(s.pattern for s in found)}. "
            "Keep one kind in the folder"
            + (", or add --mode hands --no-color." if kind == "colour" else ".")
        )
    return found


def files_of(series: list[Series]) -> list[Path]:
    return natural_order(file for each in series for file in each.files)


def partners(leads: list[Path], others: list[Path], tolerance: int) -> list[Path | None]:
    """The other file of each lead's moment: by number, by the time in the names, or in order."""
    own, theirs = _numbers(leads), _numbers(others)
    if all(len(numbers) == 1 and numbers[0] >= EPOCH for numbers in own + theirs):
        own_times = zip(map(_nanoseconds, own), leads, strict=True)
        their_times = zip(map(_nanoseconds, theirs), others, strict=True)
        by_time = [partner for _, partner in paired(own_times, their_times, tolerance)]
        if any(by_time):
            return by_time
    by_number = dict(zip(theirs, others, strict=True))
    found = [by_number.get(numbers) for numbers in own]
    unique = len(by_number) == len(others) and len(set(own)) == len(own)
    if unique and 2 * sum(map(bool, found)) > min(len(leads), len(others)):
        return found
    return list(others) if len(others) == len(leads) else [None] * len(leads)


def _numbers(files: list[Path]) -> list[tuple[Decimal, ...]]:
    """Of each name, the numbers that tell it from the others; of a lone one, the last."""
    rows = [tuple(map(Decimal, NUMBER.findall(file.stem))) for file in files]
    if len(rows) == 1 or len(set(map(len, rows))) > 1:
        return [row[-1:] for row in rows]
    varying = [len(set(column)) > 1 for column in zip(*rows, strict=True)]
    return [tuple(n for n, varies in zip(row, varying, strict=True) if varies) for row in rows]


def _nanoseconds(numbers: tuple[Decimal, ...]) -> int:
    """Of a time since 1970, in seconds or in any thousandth of them."""
    time = numbers[0]
    while time >= 1000 * EPOCH:
        time /= 1000
    return int(time * NANOSECONDS)
