"""Takes the mean of each layer's rounding error out of its bias.

A flat background is rounded the same way in every pixel, so its errors add up.
"""

import numpy as np
import onnx
from onnx import numpy_helper

from hand_pose_tracking.training.int8.trunk import LAYERS, Arrays, Trunk, values_in

BATCHES = 2


def remove_drift(model: onnx.ModelProto, exact: Trunk) -> None:
    """`model` is the quantised form of `exact`. Each layer sees the earlier ones corrected."""
    layers, samples = [n for n in exact.nodes if n.op_type in LAYERS], exact.samples[:BATCHES]
    wanted = _means(exact.model, [node.output[0] for node in layers], samples)
    named = {node.name: node for node in model.graph.node}
    makers = {node.output[0]: node for node in model.graph.node}
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for layer, mean in zip(layers, wanted, strict=True):
        node = named[layer.name]
        (given,) = _means(model, node.output[:1], samples)
        bias, step = (stored[name] for name in makers[node.input[2]].input[:2])
        counts = numpy_helper.to_array(bias) + np.rint((mean - given) / numpy_helper.to_array(step))
        bias.CopyFrom(numpy_helper.from_array(counts.astype(np.int32), bias.name))


def _means(model: onnx.ModelProto, names: list[str], samples: list[Arrays]) -> list[np.ndarray]:
    """Of each channel of these tensors."""
    batches = [
        [values[name].mean((0, *range(2, values[name].ndim)), float) for name in names]
        for values in values_in(model, names, samples)
    ]
    return [np.mean(each, axis=0) for each in zip(*batches, strict=True)]
