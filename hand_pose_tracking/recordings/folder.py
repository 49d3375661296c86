"""Files in the order of the numbers in their names."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp")
NUMBER = re.compile(r"(\d+(?:\.\d+)?)", re.ASCII)


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """2 before 10, and 1.25 before 1.5, but 1.9 before 1.10."""
    paths = list(paths)
    number = re.compile(r"(\d+)", re.ASCII) if _counts_after_points(paths) else NUMBER

    def key(path: Path) -> list[str | Decimal]:
        parts = number.split(path.name)
        return [Decimal(part) if n % 2 else part.lower() for n, part in enumerate(parts)]

    return sorted(paths, key=key)


def _counts_after_points(paths: Sequence[Path]) -> bool:
    """Fractions of unequal length end in no needless zero, and counters begin with none."""
    ends = {end for path in paths for end in re.findall(r"\d\.(\d+)", path.name)} - {"0"}
    return any(end[-1] == "0" for end in ends) and not any(end[0] == "0" for end in ends)


def image_files(path: Path, suffixes: Sequence[str] = SUFFIXES) -> list[Path]:
    files = path.iterdir() if path.is_dir() else [path]
    return natural_order(
        file for file in files if file.suffix.lower() in suffixes and not file.name.startswith(".")
    )
