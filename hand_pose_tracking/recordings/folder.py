"""Folders of images, and single images."""

import re
from collections.abc import Iterable
from pathlib import Path

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp")


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """2 before 10, and 1.25 before 1.5 where names are stamps."""

    def key(path: Path) -> list[str | float]:
        if re.fullmatch(r"\d+\.\d+", path.stem):
            return ["", float(path.stem), path.suffix]
        return [int(p) if n % 2 else p.lower() for n, p in enumerate(re.split(r"(\d+)", path.name))]

    return sorted(paths, key=key)


def image_files(path: Path) -> list[Path]:
    files = natural_order(path.iterdir()) if path.is_dir() else [path]
    return [
        file for file in files if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")
    ]
