"""Checkpoints: one safetensors file with all that resuming needs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.training.optimizers import Optimizer
from hand_pose_tracking.training.recipe import Recipe, upgraded

FORMAT_VERSION = 1
MAY_CHANGE = (
    "steps",
    "epochs",
    "minutes",
    "checkpoint_steps",
    "validation",
    "int8",
    "precision",
    "workers",
    "compile",
)


@dataclass
class Progress:
    data: str | None
    """A digest of the files that are trained on."""
    step: int = 0
    minutes: float = 0.0


def facts_of(path: Path) -> dict[str, Any]:
    with reading(path, "a checkpoint"), safe_open(path, "pt") as file:
        facts = json.loads(file.metadata()["checkpoint"])
        if facts["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} is from a later release. Upgrade hand_pose_tracking.")
        return facts


def save(
    path: Path, network: nn.Module, optimizer: Optimizer, recipe: Recipe, progress: Progress
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, part in enumerate(optimizer.parts):
        for index, state in part.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{k}": v for k, v in state.items() if v is not None}
    facts = {"format_version": FORMAT_VERSION, "recipe": asdict(recipe), **asdict(progress)}
    with atomic(path) as draft:
        flat = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        save_file(flat, draft, {"checkpoint": json.dumps(facts)})


def restore(
    path: Path, network: nn.Module, optimizer: Optimizer, recipe: Recipe, data: str | None
) -> Progress:
    facts = facts_of(path)
    with reading(path, "a checkpoint"):
        then, now = asdict(fill(Recipe, upgraded(facts["recipe"]), str(path))), asdict(recipe)
        if changed := [key for key in now if key not in MAY_CHANGE and now[key] != then[key]]:
            raise InputError(
                f"{path} is from a recipe with another {', '.join(changed)}. "
                "Give that file as the recipe to go on from it, or choose another output folder."
            )
        if facts.get("data", data) != data:
            raise InputError(
                f"The files in {recipe.data.path} have changed since {path} was trained on them. "
                "Choose another output folder, or delete this one."
            )
        tensors = load_file(path)
        network.load_state_dict(_under("network", tensors))
        for number, part in enumerate(optimizer.parts):
            parameters = [p for group in part.param_groups for p in group["params"]]
            for index, parameter in enumerate(parameters):
                for key, value in _under(f"{number}/{index}", tensors).items():
                    # Fused optimisers need their state laid out in memory as the parameter is.
                    like = (
                        parameter if value.shape == parameter.shape else value.to(parameter.device)
                    )
                    part.state[parameter][key] = like.detach().clone().copy_(value)
        return Progress(data, int(facts["step"]), facts.get("minutes", 0.0))


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {k[len(prefix) + 1 :]: v for k, v in tensors.items() if k.startswith(f"{prefix}/")}
