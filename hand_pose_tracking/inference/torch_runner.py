"""Weights as torch networks."""

import numpy as np
import torch
from safetensors.torch import load_file

from hand_pose_tracking.errors import reading
from hand_pose_tracking.inference.weights import EXPECTED, Weights
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.networks.layers import Network


def network_of(weights: Weights) -> Network:
    network = build(weights.network, weights.options)
    with reading(weights.path, EXPECTED):
        network.load_state_dict(load_file(weights.path))
    return network.eval()


class TorchRunner:
    """A `Runner` on any torch device."""

    def __init__(self, weights: Weights, device: str) -> None:
        self._network, self._device = network_of(weights).to(device), device

    @torch.inference_mode()
    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        outputs = self._network(*(torch.tensor(array, device=self._device) for array in arrays))
        return [output.cpu().numpy() for output in outputs]
