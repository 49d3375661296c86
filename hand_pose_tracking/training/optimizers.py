"""Optimisers and learning-rate schedules."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.training.recipe import Recipe

WARM_UP_STEPS = 100
COOL_DOWN_SHARE = 0.6


class Optimizer:
    """SGD, AdamW, or Muon for the hidden matrices with AdamW for the rest."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self._parameters = [p for p in network.parameters() if p.requires_grad]
        hidden = [p for p in self._parameters if recipe.optimizer == "muon" and _is_hidden(p)]
        rest = [p for p in self._parameters if not any(p is other for other in hidden)]
        self._matrices = [(p, _as_matrix(p.detach())) for p in hidden]
        self.parts: list[torch.optim.Optimizer] = []
        decay = recipe.weight_decay
        groups = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
        ]
        if recipe.optimizer == "sgd":
            self.parts.append(
                torch.optim.SGD(groups, momentum=recipe.momentum, nesterov=recipe.nesterov)
            )
        else:
            self.parts.append(torch.optim.AdamW(groups, betas=(recipe.momentum, 0.99), fused=True))
        if hidden:
            matrices = [matrix for _, matrix in self._matrices]
            self.parts.append(
                torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
            )

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._parameters, 5.0, error_if_nonfinite=True)
        for parameter, matrix in self._matrices:
            matrix.grad = None if parameter.grad is None else _as_matrix(parameter.grad)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = learning_rate
            part.step()
        for parameter in self._parameters:
            parameter.grad = None


def learning_rate(recipe: Recipe, step: int, steps: int, epoch_steps: int) -> float:
    if recipe.schedule == "exponential":
        return recipe.learning_rate * recipe.decay ** (step // epoch_steps)
    rise, fall = (step + 1) / WARM_UP_STEPS, (steps - step) / (COOL_DOWN_SHARE * steps)
    return recipe.learning_rate * min(rise, 1, fall)


def _is_hidden(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(parameter.shape[:2]) >= 16


def _as_matrix(tensor: Tensor) -> Tensor:
    """Muon takes matrices. Of a channels-last kernel this is a view, so updates reach it."""
    return tensor.permute(0, 2, 3, 1).flatten(1) if tensor.ndim == 4 else tensor
