"""A depth frame with its true joints: what every hand data set yields."""

from dataclasses import dataclass

import numpy as np

from hand_pose_tracking.core.clock import LONGEST_GAP
from hand_pose_tracking.core.images import DepthImage


@dataclass(frozen=True)
class LabelledFrame:
    depth: DepthImage
    joints: np.ndarray
    """(hands, J, 3) metres in the optical frame."""
    right: np.ndarray
    """(hands,): whether each appears as a right hand."""
    clip: int = 0
    """Consecutive frames of one recording share this number."""
    stamp: float = 0.0

    @property
    def stream_stamp(self) -> float:
        """A stamp that jumps between clips, so that a tracker starts each anew."""
        return self.stamp + 2 * LONGEST_GAP * self.clip
