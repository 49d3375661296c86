"""A colour picture with its hands' joints: what the colour networks are trained on."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LabelledPicture:
    rgb: np.ndarray
    joints: np.ndarray
    """(hands, 21, 3): column, row, and depth behind the hand's middle, all in pixels."""
    right: np.ndarray
    """(hands,): 1 for a right hand, 0 for a left one, 0.5 where that is unknown."""
    exposure: np.ndarray
    """(hands,): the share of each that is in sight."""
    exact: bool
    """Whether it is rendered, so that no hand lacks a label and the depths are true."""
