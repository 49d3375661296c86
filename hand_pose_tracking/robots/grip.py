"""How far a gripper opens for a human hand."""

TOUCHING, WIDE_OPEN = 0.025, 0.1
"""Metres between the tip joints of thumb and index finger. When the pads touch, these do not."""


def opening(gap: float) -> float:
    """From 0 to 1."""
    return min(max((gap - TOUCHING) / (WIDE_OPEN - TOUCHING), 0.0), 1.0)
