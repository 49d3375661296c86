"""Runs weights on numpy arrays: in ONNX Runtime on a CPU, in torch on CUDA."""

import ctypes.util
import importlib.util
import logging
import re
from collections.abc import Callable
from functools import cache

import numpy as np
import onnxruntime

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.inference.weights import EXPECTED, Weights, open_weights

Runner = Callable[..., list[np.ndarray]]
"""Takes a network's inputs in order, as float32, and gives its outputs."""
CHECKED_ON_CUDA = ("dense_rnn", "modeep_fast")

# For a program that imported ONNX Runtime before this package could switch its telemetry off.
onnxruntime.disable_telemetry_events()
logger = logging.getLogger(__name__)


def pick_device(device: str) -> str:
    """`cpu`, `cuda` or `cuda:N` as asked. `auto` takes CUDA only if it gives the CPU's results."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise InputError(f"Unknown device '{device}'. Use auto, cpu, cuda or cuda:N.")
    if device == "cpu":
        return device
    try:
        found = _cuda_devices()
        present = int(device[5:] or 0) < found
        if present:
            _check_cuda(device.replace("auto", "cuda"))
    except Exception as error:  # a driver, a library or a kernel: each fails in its own way
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        if device != "auto":
            raise InputError(f"Device '{device}' does not work: {cause}. Use 'cpu'.") from error
        logger.warning("Device 'auto' is cpu, because CUDA does not work: %s.", cause)
        return "cpu"
    if device == "auto":
        device = "cuda" if present else "cpu"
        logger.info("Device 'auto' is %s.", device)
    elif not present:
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


@cache
def _check_cuda(device: str) -> None:
    from hand_pose_tracking.inference.cuda_runner import TOLERANCE, deviation

    for name in CHECKED_ON_CUDA:
        if not (off := deviation(open_weights(name), device)) < TOLERANCE:
            raise ArithmeticError(f"the results of {name} differ from the CPU's by {off:.0%}")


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
