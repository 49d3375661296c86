"""The part of a graph that is to run in 8 bits: its nodes, its weights and what flows through."""

from collections.abc import Iterator

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import InferenceSession, SessionOptions

LAYERS = ("Conv", "Gemm")
OPERATIONS = (*LAYERS, "Add", "Relu", "Clip", "MaxPool", "Resize", "Concat", "Reshape")
Arrays = dict[str, np.ndarray]


class Trunk:
    def __init__(self, model: onnx.ModelProto, float_from: str, samples: list[Arrays]) -> None:
        """`model` has its batch norms folded. `samples` are batches of its typical inputs."""
        self.model, self.samples = model, samples
        self._stored = {tensor.name: tensor for tensor in model.graph.initializer}
        head = next(node for node in model.graph.node if f"{float_from}.weight" in node.input)
        self.nodes: list[onnx.NodeProto] = []
        """From the first convolution up to the layer `float_from`."""
        made: set[str] = set()
        for node in _leading_to(head.input[:1], model):
            begun = node.op_type == "Conv" or made.intersection(node.input)
            if begun and node.op_type in OPERATIONS:
                made.add(node.output[0])
                self.nodes.append(node)

    def __getitem__(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self._stored[name])

    def __setitem__(self, name: str, values: np.ndarray) -> None:
        self._stored[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))

    def values(self, names: list[str]) -> Iterator[Arrays]:
        return values_in(self.model, names, self.samples)


def values_in(model: onnx.ModelProto, names: list[str], samples: list[Arrays]) -> Iterator[Arrays]:
    """Tensors from inside a graph, for each batch of samples."""
    wanted, probe = sorted(set(names) - set(samples[0])), onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:], probe.graph.node[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in wanted)
    probe.graph.node.extend(_leading_to(wanted, model))
    options = SessionOptions()
    options.log_severity_level = 3  # it would list each tensor that is now unused
    session = InferenceSession(probe.SerializeToString(), options)
    for sample in samples:
        yield sample | dict(zip(wanted, session.run(wanted, sample), strict=True))


def _leading_to(names: list[str], model: onnx.ModelProto) -> list[onnx.NodeProto]:
    needed, nodes = set(names), []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    return nodes[::-1]


def attribute(node: onnx.NodeProto, name: str) -> list[int]:
    return next(list(each.ints) or [each.i] for each in node.attribute if each.name == name)


def is_depthwise(node: onnx.NodeProto) -> bool:
    return node.op_type == "Conv" and attribute(node, "group") != [1]
