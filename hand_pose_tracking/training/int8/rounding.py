"""Rounds weights to few levels so that a layer's outputs, not its weights, change least.

The method is known as GPTQ. Plain rounding upsets edge filters, whose weights must cancel on a
flat surface, and moves a hand's joints by two millimetres.
"""

import numpy as np
import onnx
import torch
from torch import Tensor

from hand_pose_tracking.training.int8.trunk import LAYERS, Trunk, attribute, is_depthwise

LEVELS = 64
"""To each side of zero. With 8 bits, sums would overflow on x86 processors without VNNI."""
DAMPING = 0.003
DEPTHWISE_IMAGES = 3
"""Of each batch. A kernel of one channel has few weights to settle."""


def round_weights(trunk: Trunk) -> None:
    layers = [node for node in trunk.nodes if node.op_type in LAYERS]
    moments: dict[str, Tensor] = {}
    for values in trunk.values([node.input[0] for node in layers]):
        for node in layers:
            rows, name = _rows(node, trunk, values[node.input[0]]), node.input[1]
            moments[name] = moments.get(name, 0) + (rows.mT @ rows).double()
    for name, moment in moments.items():
        weight = trunk[name]
        groups = weight.reshape(len(moment), len(weight) // len(moment), -1)
        trunk[name] = np.reshape(list(map(_rounded, groups, moment.numpy())), weight.shape)


def _rows(node: onnx.NodeProto, trunk: Trunk, inputs: np.ndarray) -> Tensor:
    """(groups, samples, inputs): what each group of a layer's weights is multiplied with."""
    if node.op_type != "Conv":
        return torch.from_numpy(inputs)[None]
    groups = inputs.shape[1] if is_depthwise(node) else 1
    images = torch.from_numpy(inputs[:DEPTHWISE_IMAGES] if groups > 1 else inputs)
    pads, strides = attribute(node, "pads")[:2], attribute(node, "strides")
    patches = torch.nn.functional.unfold(images, trunk[node.input[1]].shape[2:], 1, pads, strides)  # type: ignore[arg-type]
    return patches.unflatten(1, (groups, -1)).permute(1, 0, 3, 2).flatten(1, 2)


def _rounded(weight: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Column by column, each passing its error on to the inputs that resemble its own."""
    floor = DAMPING * moment.diagonal().mean() + 1e-9
    passing = np.linalg.cholesky(np.linalg.inv(moment + floor * np.eye(len(moment))))
    step = np.abs(weight).max(1).clip(1e-12) / LEVELS
    original, levels = weight.T / step, np.array(weight.T / step, float, order="C")
    # Each row's largest weight stays, so that the quantiser finds the same step.
    largest = np.abs(original) > LEVELS - 0.5
    for n, column in enumerate(levels):
        whole = np.rint(np.where(largest[n], original[n], column)).clip(-LEVELS, LEVELS)
        levels[n:] -= np.outer(passing[n:, n] / passing[n, n], column - whole)
    return (levels * step).T
