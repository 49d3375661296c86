"""Writes a network as safetensors and ONNX, and checks that the two agree."""

import copy
import hashlib
import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import InferenceSession
from onnxscript.optimizer import remove_unused_nodes
from safetensors.torch import save

from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import CARD_KEY, FORMAT_VERSION, open_weights
from hand_pose_tracking.networks.layers import Network
from hand_pose_tracking.training.int8.convert import quantized
from hand_pose_tracking.training.task import Batch

HALF_FROM = 4096
"""Tensors of this many numbers are stored in half precision."""
INT8_TOLERANCE = 0.1
"""The most by which 8-bit outputs may stray on average, in their standard deviations."""

logger = logging.getLogger(__name__)


def export(network: Network, card: dict[str, Any], path: Path, inputs: Batch | None = None) -> None:
    """`card` has the fields of `Weights`, but for the path. Typical `inputs` allow 8 bits."""
    network = copy.deepcopy(network).cpu().to(memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    tensors = {
        name: (tensor.half() if tensor.numel() >= HALF_FROM else tensor).contiguous()
        for name, tensor in network.state_dict().items()
    }
    stored = save(tensors, {CARD_KEY: json.dumps({"format_version": FORMAT_VERSION, **card})})
    graph = _graph(network)
    _point_at(graph, stored, path.name)
    with atomic(path) as draft, atomic(path.with_suffix(".onnx")) as graph_draft:
        draft.write_bytes(stored)
        draft.with_suffix(".onnx").write_bytes(_finished(graph, stored))
        _check(draft, list(network.example().values()))
        if inputs is not None:
            graph = _int8_graph(network, inputs) or graph
        graph_draft.write_bytes(_finished(graph, stored))


def _int8_graph(network: Network, inputs: Batch) -> onnx.ModelProto | None:
    """A graph that holds its own tensors. None if its results are too far from the network's."""
    count = len(next(iter(inputs.values())))
    arrays = {
        name: inputs.get(name, torch.zeros(count, *like.shape[1:])).float().cpu().numpy()
        for name, like in network.example().items()
    }
    parts = max(count // 16, 2)
    unseen, *samples = [
        {name: each[n::parts] for name, each in arrays.items()} for n in range(parts)
    ]
    graph = quantized(exact := _graph(network), network.float_from, samples)
    given, wanted = (
        InferenceSession(each.SerializeToString()).run(None, unseen)[0] for each in (graph, exact)
    )
    if np.abs(given - wanted).mean() < INT8_TOLERANCE * wanted.std():
        return graph
    logger.warning("These weights are too sensitive for 8 bits. They will run as floats.")
    return None


def _graph(network: Network) -> onnx.ModelProto:
    example, free = network.example(), torch.export.Dim.DYNAMIC
    axes = {0: free, 2: free, 3: free} if network.free_size else {0: free}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Unoptimised, the graph's tensors are the stored ones. ONNX Runtime folds them on loading.
        program = torch.onnx.export(
            network,
            tuple(example.values()),
            input_names=list(example),
            dynamic_shapes=[axes] * len(example),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # A layer without a bias is given zeros that are computed at run time, which prevents folding.
    stored = {tensor.name for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Conv" and not stored.issuperset(node.input[2:]):
            del node.input[2:]
    remove_unused_nodes(model)
    return model


def _finished(model: onnx.ModelProto, stored: bytes) -> bytes:
    """With the checksum of the `stored` weights, and without the exporter's notes."""
    model.ir_version = 9  # which older ONNX Runtimes read too
    del model.graph.value_info[:]
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]  # stack traces, with the trainer's paths
    model.metadata_props.add(key="sha256", value=hashlib.sha256(stored).hexdigest())
    return model.SerializeToString()


def _point_at(model: onnx.ModelProto, stored: bytes, file_name: str) -> None:
    """Replaces the graph's large tensors by references into the safetensors file."""
    start = 8 + int.from_bytes(stored[:8], "little")
    header = json.loads(stored[8:start])
    for tensor in model.graph.initializer:
        name = tensor.name
        if header.get(name, {}).get("dtype") != "F16":
            continue
        begin, end = header[name]["data_offsets"]
        onnx.external_data_helper.set_external_data(tensor, file_name, start + begin, end - begin)
        tensor.ClearField("raw_data")
        tensor.name, tensor.data_type = f"{name}.half", onnx.TensorProto.FLOAT16
        widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, widen)


@torch.no_grad()
def _check(path: Path, inputs: list[torch.Tensor]) -> None:
    weights = open_weights(path)
    given = load(weights)(*(tensor.numpy() for tensor in inputs))
    for exported, original in zip(given, network_of(weights)(*inputs), strict=True):
        np.testing.assert_allclose(
            exported, original, 1e-2, 1e-3, err_msg="ONNX differs from torch"
        )
