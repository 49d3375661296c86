"""Optimisers and learning-rate schedules."""

from typing import Any

import torch
from torch import Tensor, nn

from hand_pose_tracking.training.muon import Muon
from hand_pose_tracking.training.recipe import Recipe

WARM_UP_STEPS = 100
COOL_DOWN_SHARE = 0.6


class Optimizer:
    """SGD, AdamW, or Muon for the hidden matrices with AdamW for the rest."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self._parameters = [p for p in network.parameters() if p.requires_grad]
        slow = getattr(network, "slow_learners", {})
        factors = {
            id(parameter): factor
            for name, parameter in network.named_parameters()
            for start, factor in slow.items()
            if name.startswith(start)
        }
        hidden = [p for p in self._parameters if recipe.optimizer == "muon" and _is_hidden(p)]
        rest = [p for p in self._parameters if not any(p is other for other in hidden)]
        self._matrices = [(p, _as_matrix(p.detach())) for p in hidden]
        factors |= {id(matrix): factors.get(id(p), 1.0) for p, matrix in self._matrices}

        def grouped(parameters: list[Any], decay: float) -> list[dict[str, Any]]:
            """One group for each factor on the learning rate."""
            by_factor: dict[float, list[Tensor]] = {}
            for parameter in parameters:
                by_factor.setdefault(factors.get(id(parameter), 1.0), []).append(parameter)
            return [{"params": p, "weight_decay": decay, "factor": f} for f, p in by_factor.items()]

        self.parts: list[torch.optim.Optimizer] = []
        decay = recipe.weight_decay
        groups = grouped([p for p in rest if p.ndim > 1], decay)
        groups += grouped([p for p in rest if p.ndim <= 1], 0.0)
        if recipe.optimizer == "sgd":
            self.parts.append(
                torch.optim.SGD(groups, momentum=recipe.momentum, nesterov=recipe.nesterov)
            )
        else:
            self.parts.append(torch.optim.AdamW(groups, betas=(recipe.momentum, 0.99), fused=True))
        if hidden:
            self.parts.append(Muon(grouped([matrix for _, matrix in self._matrices], decay)))

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._parameters, 5.0)
        for parameter, matrix in self._matrices:
            matrix.grad = None if parameter.grad is None else _as_matrix(parameter.grad)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = learning_rate * group["factor"]
            part.step()
        for parameter in self._parameters:
            parameter.grad = None


def learning_rate(recipe: Recipe, step: int, done: float, epoch_steps: int) -> float:
    """`done` is the share of the run that lies behind."""
    if recipe.schedule == "exponential":
        return recipe.learning_rate * recipe.decay ** (step // epoch_steps)
    rise, fall = (step + 1) / WARM_UP_STEPS, max(1 - done, 0) / COOL_DOWN_SHARE
    return recipe.learning_rate * min(rise, 1, fall)


def _is_hidden(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(parameter.shape[:2]) >= 16


def _as_matrix(tensor: Tensor) -> Tensor:
    """Muon takes matrices. Of a channels-last kernel this is a view, so updates reach it."""
    return tensor.permute(0, 2, 3, 1).flatten(1) if tensor.ndim == 4 else tensor
