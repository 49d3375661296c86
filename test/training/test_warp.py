"""Warped crops keep their labels."""

import pytest
import torch

from hand_pose_tracking.training.warp import warped


@pytest.mark.parametrize("size", [128, 96])
def test_a_label_moves_with_its_spot(size):
    torch.manual_seed(0)
    points = torch.rand(32, 1, 3) - 0.5
    line = (torch.arange(128) + 0.5) / 64 - 1
    x, y, z = points[..., None, None].unbind(2)
    crop = torch.where((line - x) ** 2 + (line[:, None] - y) ** 2 < 0.06**2, z, 1)

    result, moved = warped(crop, points, 1.5, size)

    spot, line = result < 1, (torch.arange(size) + 0.5) * 2 / size - 1
    middles = [
        (each * spot).sum((2, 3)) / spot.sum((2, 3)) for each in (line, line[:, None], result)
    ]
    assert (moved - points).norm(dim=2).mean() > 0.04
    assert (torch.stack(middles, 2) - moved).norm(dim=2).max() < 0.015
