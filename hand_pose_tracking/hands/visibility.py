"""How much of a labelled hand a depth image shows."""

import numpy as np

from hand_pose_tracking.core.images import DepthImage

OWN_DEPTH = 0.04
"""A surface less far than this before a hand's nearest joint is taken to be the hand."""


def exposure(depth: DepthImage, joints: np.ndarray) -> float:
    """The share of joints that are in the image and hidden by nothing but the hand itself."""
    nearest = joints[:, 2].min()
    if not nearest > 0.1:
        return 0.0
    pixels = np.rint(depth.camera.project(joints)).astype(int)
    inside = ((pixels >= 0) & (pixels < depth.pixels.shape[::-1])).all(1)
    surface = depth.pixels[pixels[inside, 1], pixels[inside, 0]] * depth.unit
    on_hand = (surface > nearest - OWN_DEPTH) & (surface < joints[inside, 2] + OWN_DEPTH)
    return float(on_hand.sum() / len(joints))
