"""Runs a network as CUDA graphs: in so small a batch, launching kernels is most of the work."""

from functools import lru_cache

import numpy as np
import torch

from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import Weights
from hand_pose_tracking.networks.layers import Network

KEPT_GRAPHS = 16
WARM_UP_RUNS = 3
TOLERANCE = 0.05
"""Of `deviation`. A GPU may round its products to ten bits."""


class CudaRunner:
    """A `Runner` that records a graph for each shape of its inputs when it first meets it."""

    def __init__(self, weights: Weights, device: str) -> None:
        network = network_of(weights).to(device)
        self._device = torch.device(device)
        self._graph = lru_cache(KEPT_GRAPHS)(lambda *shapes: _Graph(network, shapes))

    @torch.no_grad()
    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        with torch.cuda.device(self._device):
            return self._graph(*(array.shape for array in arrays)).run(arrays)


@torch.no_grad()
def deviation(weights: Weights, device: str) -> float:
    """How far the worst output on this device lies from the CPU's, as a share of its size."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network = network_of(weights)
        inputs = list(network.example().values())
        given = CudaRunner(weights, device)(*(tensor.numpy() for tensor in inputs))
    wanted = [tensor.numpy() for tensor in network(*inputs)]
    shares = [
        np.abs(ours - theirs).mean() / (np.abs(theirs).mean() + 0.1)
        for ours, theirs in zip(given, wanted, strict=True)
    ]
    return float(np.max(shares))


class _Graph:
    """Its tensors stay in place. Each has a pinned twin, so that a run waits only once."""

    def __init__(self, network: Network, shapes: tuple[tuple[int, ...], ...]) -> None:
        self._inputs = [torch.zeros(shape, device="cuda") for shape in shapes]
        # The libraries choose kernels and allocate in their first runs, which cannot be recorded.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(WARM_UP_RUNS):
                network(*self._inputs)
        torch.cuda.current_stream().wait_stream(stream)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._outputs = network(*self._inputs)
        self._sent, self._received = (
            [torch.empty(tensor.shape, pin_memory=True) for tensor in tensors]
            for tensors in (self._inputs, self._outputs)
        )

    def run(self, arrays: tuple[np.ndarray, ...]) -> list[np.ndarray]:
        for array, pinned, tensor in zip(arrays, self._sent, self._inputs, strict=True):
            pinned.numpy()[:] = array
            tensor.copy_(pinned, non_blocking=True)
        self._graph.replay()
        for pinned, tensor in zip(self._received, self._outputs, strict=True):
            pinned.copy_(tensor, non_blocking=True)
        torch.cuda.current_stream().synchronize()
        return [pinned.numpy().copy() for pinned in self._received]
