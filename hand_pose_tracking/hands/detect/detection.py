"""What one look at one place in a frame says about a hand."""

from typing import NamedTuple

import numpy as np

SAME_HAND = 0.055
"""Two centres this near, in metres, are one hand."""
HOPELESS = -3.0
"""Below this logit of presence, a second look never finds a hand."""


class Detection(NamedTuple):
    presence: float
    """Logit."""
    right: float
    """Logit."""
    centre: np.ndarray
    heading: np.ndarray
    keypoints: np.ndarray | None = None
    """From colour, (21, 4): metres in the depth camera's frame, and the expected error."""
