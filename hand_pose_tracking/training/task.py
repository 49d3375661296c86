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
    validates = False
    """Whether it holds data out by itself, where the recipe names no validation set."""

    def prepare(self, device: torch.device) -> None:
        """Work that needs the initial weights. It runs before a checkpoint is loaded."""

    def train(self) -> None:
        self.network.train()

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        raise NotImplementedError

    def received(self, batch: Batch) -> Batch:
        """Work on the device that is done once for a batch, however often it is replayed."""
        return batch

    def inputs(self, rng: np.random.Generator, size: int) -> Batch:
        """Typical inputs of the network, by name. Those that are left out are zero."""
        return {next(iter(self.network.example())): self.images(rng, size)}

    def images(self, rng: np.random.Generator, size: int) -> Tensor:
        """Typical values of the network's first input."""
        return self.batch(rng, size, validation=False)[next(iter(self.network.example()))]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """`loss`, which is minimised, and figures to log."""
        raise NotImplementedError


def stacked(examples: list[dict[str, Any]]) -> Batch:
    """As float32, but for images in narrower types."""
    columns = {key: np.array([example[key] for example in examples]) for key in examples[0]}
    return {
        key: torch.from_numpy(each if each.dtype in (np.uint8, np.float16) else each.astype("f"))
        for key, each in columns.items()
    }


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.expand_as(values).sum().clamp(min=1)
