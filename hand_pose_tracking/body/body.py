"""A tracked body."""

from dataclasses import dataclass

import numpy as np

IN_VIEW = 0.25
"""Under this confidence a joint is out of view or lost, and its pixel means little."""


@dataclass(frozen=True)
class Body:
    id: int
    confidence: float
    names: tuple[str, ...]
    pixels: np.ndarray
    """(N, 2): column and row."""
    joint_confidence: np.ndarray
    joints: np.ndarray | None
    """(N, 3) metres in the colour camera's optical frame, where there is depth."""
