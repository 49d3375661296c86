"""Centres channels on zero, so that no levels are spent on the gaps between their means.

An offset that is taken from a layer's bias can be given back in those of the layers that read it,
unless one of them pads its input or an activation comes between.
"""

import numpy as np
import onnx

from hand_pose_tracking.training.int8.trunk import Trunk, is_depthwise


def centre_channels(trunk: Trunk) -> None:
    layers = [n for n in trunk.nodes if n.op_type == "Conv" and _readers(trunk, n.output[0])]
    if not layers:
        return
    values = next(trunk.values([layer.output[0] for layer in layers]))
    for layer in layers:
        offset = values[layer.output[0]].mean((0, 2, 3))
        trunk[layer.input[2]] = trunk[layer.input[2]] - offset
        for reader in _readers(trunk, layer.output[0]):
            given_back = np.squeeze(trunk[reader.input[1]], (2, 3)) @ offset
            trunk[reader.input[2]] = trunk[reader.input[2]] + given_back


def _readers(trunk: Trunk, name: str) -> list[onnx.NodeProto]:
    """The 1x1 convolutions that a tensor reaches through sums; none if it reaches anything else."""
    readers = []
    for node in (node for node in trunk.model.graph.node if name in node.input):
        if node.op_type == "Add" and (further := _readers(trunk, node.output[0])):
            readers += further
        elif node.op_type == "Conv" and not is_depthwise(node) and _is_pointwise(trunk, node):
            readers.append(node)
        else:
            return []
    return readers


def _is_pointwise(trunk: Trunk, node: onnx.NodeProto) -> bool:
    return trunk[node.input[1]].shape[2:] == (1, 1)
