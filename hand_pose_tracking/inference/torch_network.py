"""Weights as torch networks."""

from safetensors.torch import load_file

from hand_pose_tracking.core.errors import reading
from hand_pose_tracking.inference.weights import EXPECTED, Weights
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.networks.layers import Network


def network_of(weights: Weights) -> Network:
    network = build(weights.network, weights.options)
    with reading(weights.path, EXPECTED):
        network.load_state_dict(load_file(weights.path))
    return network.eval()
