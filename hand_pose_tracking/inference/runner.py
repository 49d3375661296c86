"""Runs weights on numpy arrays: in ONNX Runtime on a CPU, in torch on CUDA."""

import ctypes.util
import importlib.util
import logging
import re
from collections.abc import Callable

import numpy as np
import onnxruntime

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.inference.weights import EXPECTED, Weights

Runner = Callable[..., list[np.ndarray]]
"""Takes a network's inputs in order, as float32, and gives its outputs."""

logger = logging.getLogger(__name__)


def pick_device(device: str) -> str:
    """`cpu`, `cuda` or `cuda:N` as asked, or for `auto` the best there is."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise InputError(f"Unknown device '{device}'. Use auto, cpu, cuda or cuda:N.")
    if device == "auto":
        device = "cuda" if _cuda_devices() else "cpu"
        logger.info("Device 'auto' is %s.", device)
    elif device != "cpu" and int(device[5:] or 0) >= (found := _cuda_devices()):
        raise InputError(
            f"Device '{device}' is absent: torch sees {found} CUDA devices, or is not installed. "
            "Install an NVIDIA driver and a CUDA build of torch, or use device 'cpu'."
        )
    return device


def _cuda_devices() -> int:
    # Importing torch takes seconds and hundreds of megabytes, so look for a driver first.
    if not (importlib.util.find_spec("torch") and ctypes.util.find_library("cuda")):
        return 0
    import torch

    return torch.cuda.device_count()


def load(weights: Weights, device: str = "cpu", threads: int = 1) -> Runner:
    """`device` is what `pick_device` gave."""
    # The graph is opened for every device: it holds the checksum of the weights.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    # Idle threads would otherwise burn the cores that the other node needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    with reading(weights.graph, f"the graph of {EXPECTED}"):
        session = onnxruntime.InferenceSession(weights.graph, options, ["CPUExecutionProvider"])
    if session.get_modelmeta().custom_metadata_map.get("sha256") != weights.digest():
        raise InputError(
            f"{weights.path} is damaged, or {weights.graph.name} belongs to other weights. "
            "Copy both files again, under their original names."
        )
    if device != "cpu":
        from hand_pose_tracking.inference.cuda_runner import CudaRunner

        return CudaRunner(weights, device)
    inputs = [node.name for node in session.get_inputs()]
    outputs = [node.name for node in session.get_outputs()]
    return lambda *arrays: session.run(outputs, dict(zip(inputs, arrays, strict=True)))
