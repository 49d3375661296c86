"""Brings a tensor's channels to like ranges without changing what the network computes.

All channels share 256 levels, so one loud channel would leave the others only a few. A channel
that is divided where it is made can be multiplied again in the weights that read it.
"""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hand_pose_tracking.training.int8.trunk import LAYERS, Trunk, is_depthwise

STRENGTH = 0.6
"""At 1 all ranges are equal, and the weights that read a faint channel round to nothing."""
FAINTEST = 0.01
"""Of a tensor's loudest channel. A channel that the samples leave silent may yet speak up."""
FIXED = ("", 0)
"""Channels that are tied to this one must keep their scale."""


def balance(trunk: Trunk) -> None:
    ranges = _ranges(trunk)
    tied = _tied_channels(trunk, {name: len(values) for name, values in ranges.items()})
    loudness: dict[object, float] = {}
    for name, values in ranges.items():
        for channel, value in enumerate(values.tolist()):
            group = tied[name, channel]
            loudness[group] = max(loudness.get(group, 0), value)
    loudness[tied[FIXED]] = 1
    scales = {
        name: np.array([loudness[tied[name, channel]] for channel in range(len(values))])
        ** STRENGTH
        for name, values in ranges.items()
    }
    for node in trunk.model.graph.node:
        if node.op_type in LAYERS and {node.input[0], node.output[0]} & scales.keys():
            read, made = (scales.get(name, np.ones(1)) for name in (node.input[0], node.output[0]))
            weight = trunk[node.input[1]]
            factor = (read[:, None] if is_depthwise(node) else read) / made[:, None]
            trunk[node.input[1]] = weight * factor.reshape(factor.shape + (1,) * (weight.ndim - 2))
            trunk[node.input[2]] = trunk[node.input[2]] / made


def _ranges(trunk: Trunk) -> dict[str, np.ndarray]:
    """The largest value in each channel of each tensor. What a ReLU cuts off does not count."""
    names = [node.output[0] for node in trunk.nodes]
    rectified = {node.input[0] for node in trunk.nodes if node.op_type in ("Relu", "Clip")}
    ranges: dict[str, np.ndarray] = {}
    for values in trunk.values(names):
        for name in names:
            sizes = values[name] if name in rectified else np.abs(values[name])
            largest = sizes.max((0, *range(2, sizes.ndim)))
            ranges[name] = np.maximum(ranges.get(name, 0), largest)
    return {name: each.clip(FAINTEST * each.max() + 1e-6) for name, each in ranges.items()}


def _tied_channels(trunk: Trunk, widths: dict[str, int]) -> DisjointSet:
    """Channels, as tensor and number, that can only be scaled together."""
    channels = {name: [(name, n) for n in range(width)] for name, width in widths.items()}
    tied = DisjointSet([FIXED, *(channel for each in channels.values() for channel in each)])
    for node in trunk.model.graph.node:
        if node.op_type in (*LAYERS, "Shape"):
            continue
        read = [channels[name] for name in node.input if name in channels]
        made = channels.get(node.output[0], [])
        if node.op_type == "Concat":
            read = [[channel for each in read for channel in each]]
        if not made or node.op_type in ("Reshape", "Clip"):
            read, made = [*read, made], [FIXED] * max(widths.values())
        for each in read:
            for pair in zip(each, made, strict=False):
                tied.merge(*pair)
    return tied
