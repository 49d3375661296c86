"""Muon (Jordan et al. 2024), which steps along the nearest orthogonal matrix to the momentum.

torch's own always computes in bfloat16. On a CPU without it, that takes four fifths of a step.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
ITERATIONS, QUINTIC = 5, (3.4445, -4.775, 2.0315)
ADAMW_RMS = 0.2
"""Steps are scaled to the size of AdamW's, so that both take one learning rate."""


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (each for each in group["params"] if each.grad is not None):
                state = self.state[matrix]
                if not state:
                    state["momentum_buffer"] = torch.zeros_like(matrix)
                momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM)
                direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction, alpha=group["lr"] * ADAMW_RMS * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Roughly so, by Newton and Schulz's iteration on the smaller Gram matrix."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = QUINTIC
    matrix = (matrix / (matrix.norm() + 1e-7)).to(
        torch.bfloat16 if matrix.is_cuda else matrix.dtype
    )
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
