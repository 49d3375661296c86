"""Weights on disk: `NAME.safetensors`, and beside it `NAME.onnx`, their graph for CPUs."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import safe_open

from hand_pose_tracking.core.errors import InputError, reading, unknown

FORMAT_VERSION = 1
MAX_BYTES = 2**30
CARD_KEY = "hand_pose_tracking"
EXPECTED = "weights written by `hand-pose train`"


@dataclass(frozen=True)
class Weights:
    path: Path
    network: str
    options: dict[str, Any]
    """The arguments of the network's constructor."""
    skeleton: str | None
    preprocessing: dict[str, Any]
    recipe: dict[str, Any]

    @property
    def graph(self) -> Path:
        return self.path.with_suffix(".onnx")

    def digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()


def shipped(folder: str) -> Path:
    """`models`, `config` or `msg`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "shipped" / folder
    return installed if installed.is_dir() else package.parent / folder


def open_weights(model: str | Path, network: str | None = None) -> Weights:
    """`model` is the name of shipped weights, or the path of either file of trained ones.

    With `network`, they must be that network's.
    """
    names = {path.stem: path for path in shipped("models").glob("*.safetensors")}
    path = names.get(str(model), Path(model).expanduser())
    if not path.suffix and len(path.parts) <= 1:
        raise unknown("model", model, names)
    path = path.with_suffix(".safetensors") if path.suffix == ".onnx" else path
    with reading(path, EXPECTED):
        for file in (path, path.with_suffix(".onnx")):
            if file.stat().st_size > MAX_BYTES:
                raise InputError(f"{file} is over the limit for weights, {MAX_BYTES >> 20} MiB.")
        with safe_open(path, "numpy") as tensors:
            metadata = tensors.metadata() or {}
        if CARD_KEY not in metadata:
            raise InputError(f"{path} is not {EXPECTED}.")
        card = json.loads(metadata[CARD_KEY])
        if (version := card.pop("format_version")) > FORMAT_VERSION:
            raise InputError(f"{path} has format {version}. Upgrade hand_pose_tracking to read it.")
        if network and card["network"] != network:
            raise InputError(f"{model} holds a {card['network']}, where a {network} is needed.")
        return Weights(path.resolve(), **card)
