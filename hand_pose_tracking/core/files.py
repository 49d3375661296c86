"""Outputs that appear whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hand_pose_tracking.core.errors import InputError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A path to write to. What is there replaces `path` if the block ends without an error."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".unfinished-")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    with scratch as folder:
        draft = Path(folder) / path.name
        try:
            yield draft
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise InputError(f"Cannot write {path}: {error.strerror}. Make room.") from error
        draft.replace(path)


def protect(output: Path, *inputs: Path | None) -> None:
    """Refuses an output that is an input, or would become part of one."""
    for source in filter(None, inputs):
        source = source.parent if source.name == "metadata.yaml" else source
        part_of_bag = (
            source.is_dir()
            and output.suffix == ".mcap"
            and output.resolve().parent == source.resolve()
        )
        if part_of_bag or (output.exists() and source.exists() and output.samefile(source)):
            raise InputError(
                f"The output {output} would change the input {source}. Choose another."
            )
