"""Networks by name."""

from importlib import import_module
from inspect import signature
from typing import Any

from hand_pose_tracking.core.errors import unknown
from hand_pose_tracking.networks.layers import Network

NETWORKS = {
    "hand_detector": "finder.HandDetector",
    "hand_locator": "finder.HandLocator",
    "hand_color_detector": "colour_detector.ColourDetector",
    "hand_keypoints": "keypoints.HandKeypoints",
    "dense_cnn": "dense.DenseCnn",
    "dense_rnn": "dense.DenseRnn",
    "paper_cnn": "paper_cnn.PaperCnn",
    "detection_rnn": "detection_rnn.DetectionRnn",
    "cascade_rnn": "cascade_rnn.CascadeRnn",
    "modeep": "modeep.MoDeep",
    "modeep_fast": "modeep_fast.MoDeepFast",
}


def build(name: str, options: dict[str, Any]) -> Network:
    if name not in NETWORKS:
        raise unknown("network", name, NETWORKS)
    module, kind = NETWORKS[name].split(".")
    constructor = getattr(import_module(f"{__package__}.{module}"), kind)
    for key in options:
        if key not in (known := signature(constructor).parameters):
            raise unknown(f"option of {name}", key, known)
    return constructor(**options)
