"""How recipes and commands name data."""

from dataclasses import dataclass
from pathlib import Path

from hand_pose_tracking.core.errors import InputError, unknown

SPLITS = ("train", "test")


@dataclass(frozen=True)
class Source:
    name: str
    path: str | None = None
    split: str = "train"
    frames: int | None = None
    """At most this many. Without it a rendered set has no end."""
    seed: int = 0
    topic: str | None = None
    """A bag's ground truth, if it has several HandArray topics."""
    depth_topic: str | None = None
    subject: int = 0
    """MSRA's test subject; the others are its training split."""

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise unknown("split", self.split, SPLITS)
        if self.frames is not None and self.frames < 1:
            raise InputError(f"The number of frames must be positive, not {self.frames}.")

    def files(self, without: Path | None = None) -> list[tuple[str, int, int]]:
        """Names, sizes and times, which change when the data does."""
        folder = self.folder.resolve()
        return [
            (str(file), (stat := file.stat()).st_size, stat.st_mtime_ns)
            for file in (sorted(folder.rglob("*")) if folder.is_dir() else [folder])
            if file.is_file() and not (without and file.is_relative_to(without.resolve()))
        ]

    @property
    def folder(self) -> Path:
        if self.path is None:
            raise InputError(f"The data set '{self.name}' needs a path.")
        if not (path := Path(self.path).expanduser()).exists():
            raise InputError(f"{path} does not exist. Give the path of the data set '{self.name}'.")
        return path
