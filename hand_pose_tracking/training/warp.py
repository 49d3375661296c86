"""Random warps of depth crops with their labels, on the device, so that no replay is the same."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

CELLS = 12
ZOOM, TURN, SHIFT = 0.12, 0.1, 0.02
"""Crops are only enlarged: what lay beyond the cube is not known."""
FLATTEN = 0.25
"""Real fingers give way where they press on each other, and so stand out less."""
BEND, RIPPLE = 0.03, 0.013
"""The most, in cube coordinates, over the whole hand and from finger to finger."""


def warped(crop: Tensor, points: Tensor, strength: float, size: int) -> tuple[Tensor, Tensor]:
    """Crops (B, 1, S, S) resampled to `size`, and where their points (B, N, 3) have gone.

    `strength` scales the bends and ripples, which make hands of shapes that the renderer lacks.
    """
    count, device = len(crop), crop.device

    def normal(channels: int, cells: int) -> Tensor:
        return torch.randn(count, channels, cells, cells, device=device)

    def enlarged(field: Tensor, cells: int) -> Tensor:
        return interpolate(field, (cells, cells), mode="bilinear", align_corners=True)

    zoom, relief, bend, ripple = torch.rand(4, count, 1, 1, 1, device=device)
    zoom, angle = 1 + ZOOM * zoom, TURN * normal(1, 1)
    relief = zoom * (1 - FLATTEN * relief**2)
    x, y = _grid(CELLS, 1, device)[:, None]
    cos, sin = angle.cos() / zoom - 1, angle.sin() / zoom
    # For each place in the result: the way to its source, and what is added to its depth.
    field = torch.cat([cos * x - sin * y, sin * x + cos * y, 0 * cos * x], 1) + SHIFT * normal(3, 1)
    field += strength * BEND * bend * enlarged(normal(3, 4), CELLS)
    field += strength * RIPPLE * ripple * normal(3, CELLS)

    dense = enlarged(field, size)
    sources = (dense[:, :2] + _grid(size, 1 - 1 / size, device)).permute(0, 2, 3, 1)
    depth = grid_sample(crop, sources, "nearest", "border", align_corners=False)
    depth = torch.where(depth.abs() < 1, (relief * depth + dense[:, 2:]).clamp(-1, 1), depth)
    places = points[..., :2]
    for _ in range(4):  # inverts the field
        at = grid_sample(field, places[:, None], padding_mode="border", align_corners=True)
        at = at[:, :, 0].transpose(1, 2)
        places = points[..., :2] - at[..., :2]
    return depth, torch.cat([places, relief[:, 0] * points[..., 2:] + at[..., 2:]], 2)


def _grid(cells: int, last: float, device: torch.device) -> Tensor:
    """(2, cells, cells): x and y."""
    line = torch.linspace(-last, last, cells, device=device)
    return torch.stack(torch.meshgrid(line, line, indexing="xy"))
