"""Amplifies faint channels behind a ReLU6, which `balance` must leave at their scale.

One that stays far below the ceiling is not clipped, so it can be raised without changing a result.
"""

import numpy as np

from hand_pose_tracking.training.int8.trunk import Trunk, is_depthwise

RAISED_TO, FAINTEST = 2.0, 0.02
"""A channel's largest value in the samples is brought to a third of the ceiling, from this up."""


def amplify_faint_channels(trunk: Trunk) -> None:
    nodes = trunk.model.graph.node
    makers = {node.output[0]: node for node in nodes}
    clips = [node for node in trunk.nodes if node.op_type == "Clip"]
    if not clips:
        return
    largest = {clip.output[0]: np.array(FAINTEST) for clip in clips}
    for values in trunk.values(list(largest)):
        largest = {
            name: np.maximum(most, values[name].max((0, 2, 3))) for name, most in largest.items()
        }
    for clip in clips:
        maker, readers = makers[clip.input[0]], [n for n in nodes if clip.output[0] in n.input]
        if any(node.op_type != "Conv" for node in (maker, *readers)):
            continue
        gain = np.maximum(RAISED_TO / largest[clip.output[0]], 1)
        trunk[maker.input[1]] = trunk[maker.input[1]] * gain[:, None, None, None]
        trunk[maker.input[2]] = trunk[maker.input[2]] * gain
        for reader in readers:
            axis = (-1, 1, 1, 1) if is_depthwise(reader) else (1, -1, 1, 1)
            trunk[reader.input[1]] = trunk[reader.input[1]] / gain.reshape(axis)
