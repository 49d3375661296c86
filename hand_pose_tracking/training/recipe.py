"""A recipe: everything that decides a training run."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from safetensors import safe_open

from hand_pose_tracking.core.errors import InputError, reading, unknown
from hand_pose_tracking.core.settings import fill, read_yaml
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.inference.weights import shipped

CHOICES = {
    "optimizer": ("muon", "adamw", "sgd"),
    "schedule": ("trapezoid", "exponential"),
    "precision": ("auto", "mixed", "full"),
}
POSITIVE = ("steps", "epochs", "batch", "learning_rate", "minutes", "checkpoint_steps", "reuse")


@dataclass(frozen=True)
class Recipe:
    network: str
    data: Source
    validation: Source | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """For the network's constructor."""
    task: dict[str, Any] = field(default_factory=dict)
    """For the network's batches and loss."""
    init: str | None = None
    """Weights to start from. Tensors whose name and shape fit are taken."""
    seed: int = 0
    steps: int | None = None
    epochs: int | None = None
    batch: int = 128
    """Over all processes."""
    optimizer: str = "muon"
    learning_rate: float = 0.002
    momentum: float = 0.9
    nesterov: bool = False
    weight_decay: float = 0.05
    schedule: str = "trapezoid"
    decay: float = 0.95
    """For each epoch of the exponential schedule."""
    precision: str = "auto"
    int8: bool = True
    """Whether the weights' graph for CPUs may use 8-bit arithmetic."""
    minutes: float | None = None
    """The run's length, without `steps` and `epochs`; with them, one invocation's budget."""
    checkpoint_steps: int = 500
    compile: bool = False
    """Whether the training step goes through `torch.compile`, which pays on a GPU."""
    workers: int = 0
    """Processes that make batches."""
    reuse: int = 1
    """How often an example is trained on, on average, before it is made anew."""

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            if getattr(self, key) not in choices:
                raise unknown(key, getattr(self, key), choices)
        if (self.steps and self.epochs) or self.steps is self.epochs is self.minutes is None:
            raise InputError("A recipe needs either `steps` or `epochs`, or else `minutes`.")
        if self.workers < 0:
            raise InputError(f"The recipe's `workers` cannot be {self.workers}.")
        for key in POSITIVE:
            if (value := getattr(self, key)) is not None and not value > 0:
                raise InputError(f"The recipe's `{key}` must be positive, not {value}.")


def read_recipe(recipe: str | Path, changes: list[str]) -> Recipe:
    """A file, a shipped one's name or a checkpoint, with changes such as `data.path=/data/nyu`."""
    names = {path.stem: path for path in (shipped("config") / "recipes").glob("*.yaml")}
    path = names.get(str(recipe), Path(recipe))
    if not path.suffix:
        raise unknown("recipe", recipe, names)
    if path.suffix == ".safetensors":
        with reading(path, "a checkpoint"), safe_open(path, "numpy") as file:
            values = upgraded(json.loads(file.metadata()["checkpoint"])["recipe"])
    else:
        values = upgraded(read_yaml(path, "a training recipe"))
    for change in changes:
        keys, equals, text = change.partition("=")
        *parents, key = keys.replace("task.decoys", "task.negatives").split(".")
        section = values
        try:
            for parent in parents:
                section = section.setdefault(parent, {})
            section[key] = yaml.safe_load(text if equals else "[")
        except (yaml.YAMLError, TypeError, AttributeError):
            raise InputError(f"Cannot apply '{change}'. Write KEY=VALUE, as in seed=1.") from None
    return fill(Recipe, upgraded(values), str(path))


def upgraded(values: dict[str, Any]) -> dict[str, Any]:
    """Recipes and checkpoints of release 0.2 name two settings differently."""
    if isinstance(task := values.get("task"), dict):
        if "decoys" in task:
            task["negatives"] = task.pop("decoys")
        if (
            isinstance(source := task.get("negatives"), dict)
            and source.get("name") == "rendered_decoys"
        ):
            source["name"] = "rendered_negatives"
        if "passes" in task:
            task["frozen"] = bool(task.pop("passes"))
    return values
