"""Rounds weights to few levels so that a layer's outputs, not its weights, change least.

The method is known as GPTQ. Plain rounding upsets edge filters, whose weights must cancel on a
flat surface, and moves a hand's joints by two millimetres.
"""

import numpy as np
import torch
from torch import Tensor

from hand_pose_tracking.training.int8.trunk import LAYERS, Trunk, attribute, is_depthwise

LEVELS = 64
"""To each side of zero. With 8 bits, sums would overflow on x86 processors without VNNI."""
DAMPING = 0.003


def round_weights(trunk: Trunk) -> None:
    layers = [node for node in trunk.nodes if node.op_type in LAYERS and not is_depthwise(node)]
    moments: dict[str, Tensor] = {}
    for values in trunk.values([node.input[0] for node in layers]):
        for node in layers:
            rows, name = torch.from_numpy(values[node.input[0]]), node.input[1]
            if node.op_type == "Conv":
                pads, strides = attribute(node, "pads")[:2], attribute(node, "strides")
                patches = torch.nn.functional.unfold(rows, trunk[name].shape[2:], 1, pads, strides)  # type: ignore[arg-type]
                rows = patches.mT.flatten(0, 1)
            moments[name] = moments.get(name, 0) + (rows.T @ rows).double()
    for name, moment in moments.items():
        weight = trunk[name]
        trunk[name] = _rounded(weight.reshape(len(weight), -1), moment.numpy()).reshape(
            weight.shape
        )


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
