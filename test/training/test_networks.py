import numpy as np
import pytest
import torch
from torch import nn

from hand_pose_tracking.networks.cascade_rnn import PoseSubspace
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.networks.depthwise import FixedDepthwise


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_paper_s_cnn_layer_for_layer():
    layers = build("paper_cnn", {}).encoder.features
    shapes = [tuple(layer.weight.shape) for layer in layers if hasattr(layer, "weight")]
    assert shapes == [
        (8, 1, 5, 5),
        (8, 8, 5, 5),
        (8, 8, 3, 3),
        (1024, 968),
        (1024, 1024),
        (30, 1024),
    ]
    assert [layer.kernel_size for layer in layers if isinstance(layer, nn.MaxPool2d)] == [4, 2, 1]
    assert layers(torch.zeros(1, 1, 128, 128)).shape == (1, 30)


@pytest.mark.parametrize("cell", ["gru", "lstm", "plain"])
def test_detection_rnn_uses_its_state_and_the_previous_pose(cell):
    network = build("detection_rnn", {"cell": cell, "joints": 14})
    crop, previous, known, state = network.example().values()
    joints, _, _, after = network(crop, previous, known, state)
    assert joints.shape == (2, 14, 3)
    assert not torch.allclose(network(crop, previous, known, after)[0][1], joints[1])
    assert not torch.allclose(network(crop, -previous, known, state)[0][1], joints[1])


def test_attention_fades_what_is_far_from_the_last_pose():
    network, crop = build("detection_rnn", {"attention": True}), torch.zeros(2, 1, 128, 128)
    first, later = network.attend(
        crop, torch.full((2, 21, 3), 0.0) + torch.tensor([0.5, -0.5, 0]), torch.tensor([[0.0], [1]])
    )[:, 0]
    assert not first.any()
    assert later[32, 96] < 0.05 and later[96, 32] > 0.95


@pytest.mark.parametrize(
    ("bias", "known", "tracked"), [(99, 1, True), (-99, 1, False), (99, 0, False)]
)
def test_the_gate_chooses_the_cascade_s_start(bias, known, tracked):
    network = build("cascade_rnn", {"stages": 4, "components": 63, "cell": "lstm"})
    network.subspace.fit(torch.randn(200, 21, 3))
    nn.init.constant_(network.gate[-1].bias, bias)
    crop, previous, _, state = network.example().values()
    step = network.step(
        encoding := network.encoder(crop), previous, torch.full((2, 1), known), state
    )
    assert step.stages.shape == (2, 5, 21, 3)
    torch.testing.assert_close(
        step.stages[:, 0], previous if tracked else network.split(encoding)[0], atol=1e-4, rtol=0
    )


def test_the_subspace_keeps_the_poses_that_it_was_fitted_to():
    poses, subspace = (
        (torch.randn(100, 5) @ torch.randn(5, 63) + 3).reshape(-1, 21, 3),
        PoseSubspace(21, 5),
    )
    subspace.fit(poses)
    torch.testing.assert_close(
        subspace.vec_to_pose(subspace.pose_to_vec(poses)), poses, atol=1e-3, rtol=0
    )


@torch.no_grad()
def test_modeep_in_one_pass_equals_the_sliding_window():
    network = build("modeep", {})
    pyramid = network.pyramid(torch.randn(1, 5, 320, 320))
    features = network.features(pyramid)
    one_pass = network.connected(features)[0]

    def unpadded(bank, patch):
        for layer in bank:
            patch = (
                nn.functional.conv2d(patch, layer.weight, layer.bias)
                if isinstance(layer, nn.Conv2d)
                else layer(patch)
            )
        return patch

    for row, column in [(40, 40), (41, 38), (37, 43)]:
        parts = []
        for level, (bank, image) in enumerate(zip(network.banks, pyramid, strict=True)):
            top, left = row >> level, column >> level
            window = unpadded(
                bank, image[..., 4 * top - 30 : 4 * top + 34, 4 * left - 30 : 4 * left + 34]
            )
            assert window.shape[2:] == (9, 9)
            rows, columns = (
                ((torch.arange(-4, 5) + cell) >> level) - (cell >> level) + 4
                for cell in (row, column)
            )
            parts.append(window[:, :, rows][..., columns])
        torch.testing.assert_close(
            network.connected(torch.cat(parts, 1))[0, :, 0, 0], one_pass[:, row, column]
        )
        torch.testing.assert_close(
            network.responses_at(features, torch.tensor([[[column, row]]]))[0, 0],
            one_pass[:, row, column],
        )


def test_the_spatial_model_is_a_blurred_mask_of_where_joints_were():
    network = build("modeep", {})
    network.learn_masks(torch.tensor([[[20.0, 8]] * 9, [[np.nan, np.nan]] * 9]))
    assert (
        network.masks[0, 8, 20]
        == 1
        > network.masks[0, 10, 20]
        > 0.3
        > 0.01
        > network.masks[0, 20, 8]
    )


@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (5, 2)])
def test_the_quick_depthwise_gradient_is_torch_s(kernel, stride):
    layer, image = FixedDepthwise(4, kernel, stride), torch.randn(2, 4, 10, 10, requires_grad=True)
    quick, own = (
        torch.autograd.grad(layer.train(mode)(image).square().sum(), image)
        for mode in (True, False)
    )
    torch.testing.assert_close(quick, own)
