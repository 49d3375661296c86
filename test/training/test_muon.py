"""Our Muon against torch's."""

import pytest
import torch

from hand_pose_tracking.training.muon import Muon


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_it_steps_as_torch_s_does(shape):
    torch.manual_seed(0)
    start, settings = torch.randn(shape), {"lr": 0.05, "weight_decay": 0.2}
    ours, theirs = start.clone(), start.clone()
    optimizers = (
        Muon([{"params": [ours], **settings}]),
        torch.optim.Muon([theirs], adjust_lr_fn="match_rms_adamw", **settings),
    )
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
