"""Averages weights that were fine-tuned from one start (Wortsman et al. 2022), as floats.

    python tools/average_weights.py OUTPUT.safetensors WEIGHTS...

Name a file twice to count it twice.
"""

import sys
from dataclasses import asdict
from pathlib import Path

import torch

from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.training.export import export

output, *names = sys.argv[1:]
sources = [open_weights(name) for name in names]
networks = [network_of(weights) for weights in sources]
for name, tensor in networks[0].state_dict().items():
    tensor.copy_(torch.stack([each.state_dict()[name].float() for each in networks]).mean(0))
card = {key: value for key, value in asdict(sources[0]).items() if key != "path"}
export(networks[0], card, Path(output))
