"""torch, ONNX Runtime with and without 8 bits, and CUDA give the same results."""

import copy
from collections import Counter
from contextlib import nullcontext
from functools import cache

import numpy as np
import onnx
import pytest
import torch
from onnxscript.optimizer import optimize
from support import error_mm, follow, staged
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from hand_pose_tracking import HandTracker
from hand_pose_tracking.body.crop import Torso, planes, spot
from hand_pose_tracking.hands.crop import UP, Cube
from hand_pose_tracking.hands.detect.thumbnail import Thumbnail
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.networks.catalogue import NETWORKS
from hand_pose_tracking.recordings.drawing import depth_picture
from hand_pose_tracking.synthetic.pictures import pictures
from hand_pose_tracking.training import export
from hand_pose_tracking.training.int8.balance import balance
from hand_pose_tracking.training.int8.trunk import Trunk, values_in

SHIPPED = [name for name in NETWORKS if name != "dense_cnn"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@cache
def inputs_of(name):
    """Of two frames of a scene: 8-bit ranges are set for images, and noise would exceed them."""
    torch.manual_seed(0)
    inputs = [tensor.numpy() for tensor in network_of(open_weights(name)).example().values()]

    def image(frame):
        depth, centre = frame.depth, frame.joints[0].mean(0)
        if name == "hand_detector":
            return Thumbnail.of(depth, 90).channels()
        if name in ("hand_color_detector", "hand_keypoints"):
            size, metres = ((224, 160), None) if "detector" in name else ((160, 160), 0.26)
            rgb = next(pictures(int(frame.stamp * 30), [depth_picture(depth)], size, metres)).rgb
            return (rgb if metres else rgb.transpose(2, 0, 1)).astype(np.float32)
        pixels = 192 if name == "modeep_fast" else inputs[0].shape[-1]
        if name.startswith("modeep"):
            crop = Torso(np.array([320.0, 280]), 200).to_crop(pixels)
            still = np.zeros((2, 2, 1), np.float32)
            return planes(depth_picture(depth), still, crop, (pixels, pixels), focus=spot(pixels))
        edge = open_weights(name).preprocessing["crop_metres"]
        return Cube.around(centre, UP, edge).crop(depth, pixels)[None]

    return [np.array([image(frame) for frame in staged()[::6]]), *inputs[1:]]


@torch.no_grad()
def in_torch(weights, inputs):
    return [output.numpy() for output in network_of(weights)(*map(torch.from_numpy, inputs))]


def operations(weights):
    graph = onnx.load(weights.graph, load_external_data=False).graph
    return Counter(node.op_type for node in graph.node)


@pytest.mark.parametrize("name", SHIPPED)
def test_torch_and_onnx_runtime_agree_on_the_shipped_weights(name):
    weights, inputs = open_weights(name), inputs_of(name)
    int8 = bool(network_of(weights).float_from) and name != "hand_locator"
    assert ("QuantizeLinear" in operations(weights)) == int8
    for given, wanted in zip(load(weights)(*inputs), in_torch(weights, inputs), strict=True):
        if int8:
            assert np.abs(given - wanted).mean() < 0.1 * np.abs(wanted).mean()
        else:
            np.testing.assert_allclose(given, wanted, rtol=2e-2, atol=2e-3)


@pytest.mark.parametrize("name", ["dense_rnn", "hand_detector", "hand_keypoints", "modeep_fast"])
def test_8_bit_weights_cannot_overflow_without_vnni(name):
    tensors = onnx.load(open_weights(name).graph).graph.initializer
    weights = [onnx.numpy_helper.to_array(t) for t in tensors if t.data_type == t.INT8]
    assert 2 * 255 * max(np.abs(each.astype(int)).max() for each in weights) < 2**15


def test_8_bits_move_a_hand_s_joints_by_about_a_millimetre():
    tracker = HandTracker(device="cpu")
    weights, gaps = tracker.estimator.network.weights, []
    for frame in staged(20, 2)[::2]:
        for crop in tracker.finder.update(frame.depth, frame.stamp):
            inputs = tracker.estimator.network.inputs([(crop, crop.right > 0, None)])
            int8, exact = tracker.estimator.network.run(*inputs)[0], in_torch(weights, inputs)[0]
            gaps.append(error_mm(int8, exact) * crop.cube.edge / 2)
    assert len(gaps) == 20 and 0 < np.mean(gaps) < 1.5


def test_balancing_channels_changes_the_weights_but_no_result():
    network = network_of(open_weights("dense_rnn"))
    samples = [dict(zip(network.example(), inputs_of("dense_rnn"), strict=True))]
    graph = optimize(export._graph(network))
    trunk = Trunk(copy.deepcopy(graph), network.float_from, samples)
    balance(trunk)
    outputs = [output.name for output in graph.graph.output]
    (before,), (after,) = (values_in(each, outputs, samples) for each in (graph, trunk.model))
    assert trunk.model.graph.initializer != graph.graph.initializer
    for name in outputs:
        np.testing.assert_allclose(after[name], before[name], atol=1e-4)


@pytest.mark.parametrize(("tolerance", "int8"), [(export.INT8_TOLERANCE, True), (0, False)])
def test_an_export_has_8_bits_unless_they_stray(tmp_path, monkeypatch, tolerance, int8):
    monkeypatch.setattr(export, "INT8_TOLERANCE", tolerance)
    weights, path = open_weights("hand_detector"), tmp_path / "own.safetensors"
    card = {key: value for key, value in vars(weights).items() if key != "path"}
    (images,) = inputs_of("hand_detector")
    export.export(network_of(weights), card, path, {"thumbnail": torch.from_numpy(images)})
    assert ("QuantizeLinear" in operations(open_weights(path))) == int8
    (given,), (wanted,) = load(open_weights(path))(images), in_torch(weights, [images])
    assert np.abs(given - wanted).mean() < (0.1 if int8 else 0.001)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_network_stays_on_its_device_as_a_cuda_graph_must(name, monkeypatch):
    """On the meta device, reading a value fails. Tensors made on the host are caught here."""
    devices = set()
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # meta has none

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            tensors = filter(torch.is_tensor, tree_leaves((args, result)))
            devices.update(tensor.device.type for tensor in tensors)
            return result

    network = network_of(open_weights(name)).to("meta")
    inputs = [tensor.to("meta") for tensor in network.example().values()]
    with torch.no_grad(), Watch():
        network(*inputs)
    assert devices == {"meta"}


@needs_gpu
@pytest.mark.parametrize("name", SHIPPED)
def test_cuda_agrees_with_the_cpu_as_batches_change(name):
    weights = open_weights(name)
    runner = load(weights, "cuda")
    batches = [[array[rows] for array in inputs_of(name)] for rows in ([0, 1], [1], [1, 0], [0])]
    for batch, outputs in zip(batches, [runner(*batch) for batch in batches], strict=True):
        for given, wanted in zip(outputs, in_torch(weights, batch), strict=True):
            np.testing.assert_allclose(given, wanted, rtol=2e-2, atol=5e-2)


@needs_gpu
def test_cuda_tracks_as_the_cpu_does(tracker):
    cpu, cuda = (follow(each, staged())[-1][0] for each in (tracker, HandTracker(device="cuda")))
    assert error_mm(cpu.joints, cuda.joints) < 2
