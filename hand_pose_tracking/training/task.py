"""What the loop needs to know about a model: its batches and its loss."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hand_pose_tracking.networks.layers import Network

Batch = dict[str, Tensor]


class Task:
    """Batches depend on nothing but the generator that they are given, so resuming is exact."""

    network: Network
    options: dict[str, Any]
    """What the network was built with."""
    skeleton: str | None = None
    preprocessing: dict[str, Any]
    examples: int
    """How many make an epoch."""

    def prepare(self, device: torch.device) -> None:
        """Work that needs the initial weights. It runs before a checkpoint is loaded."""

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        raise NotImplementedError

    def images(self, rng: np.random.Generator, size: int) -> Tensor:
        """Typical values of the network's first input."""
        return self.batch(rng, size, validation=False)[next(iter(self.network.example()))]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """`loss`, which is minimised, and figures to log."""
        raise NotImplementedError


def stacked(examples: list[dict[str, Any]]) -> Batch:
    return {
        key: torch.from_numpy(np.array([example[key] for example in examples], np.float32))
        for key in examples[0]
    }


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.expand_as(values).sum().clamp(min=1)
