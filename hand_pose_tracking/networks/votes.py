"""Joints from a grid: each cell votes for every joint, and says how much its vote should count."""

import torch
from torch import Tensor


def cell_centres(grid: int) -> Tensor:
    """(4, cells): what a cell's votes for x, y, z and log error are added to."""
    centres = (torch.arange(grid) + 0.5) * 2 / grid - 1
    rows, columns = torch.meshgrid(centres, centres, indexing="ij")
    flat = torch.zeros_like(rows)
    return torch.stack([columns, rows, flat, flat - 10]).flatten(1)


def tally(votes: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
    """Joints (B, J, 3) and log errors (B, J), from votes (B, J, 5, cells)."""
    weights = votes[:, :, 4].softmax(2)[..., None]
    result = ((0.25 * votes[:, :, :4] + cells) @ weights)[..., 0]
    return result[..., :3], result[..., 3] + 8
