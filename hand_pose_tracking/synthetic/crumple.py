"""Makes boxes and cylinders as irregular as clothes, cables, bags and machines are."""

import cv2
import numpy as np

from hand_pose_tracking.core.camera import Camera

SPARED = (0.1, 0.15)
"""Metres from a hand's middle, between which the crumpling sets in."""


def crumpled(
    rng: np.random.Generator, exact: np.ndarray, camera: Camera, distance: float, hands: np.ndarray
) -> np.ndarray:
    """Exact depth with bent outlines, folds and noisy patches, except around `hands` (N, 21, 3)."""
    (height, width), pixel = exact.shape, float(distance / camera.fx)
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in (width, height)))

    def noise(least: float, most: float) -> tuple[np.ndarray, float]:
        """Smooth, with a grain between these metres, which it also gives."""
        grain = float(np.exp(rng.uniform(np.log(least), np.log(most))))
        cells = np.array(exact.shape) * (pixel / grain) * rng.lognormal(0, 0.4, 2)
        coarse = rng.standard_normal(cells.astype(int) + 2, np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), grain

    strength = np.ones_like(exact)
    for middle in hands.mean(1):
        if middle[2] > 0.1:
            x, y = camera.project(middle).tolist()
            away = cv2.magnitude(columns - x, rows - y) * float(middle[2] / camera.fx)
            strength *= ((away - SPARED[0]) / (SPARED[1] - SPARED[0])).clip(0, 1)
    for grid in (columns, rows):
        field, grain = noise(0.015, 0.09)
        grid += field * strength * (rng.uniform(0, 0.25) * grain / pixel)
    depth = cv2.remap(exact, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    for least, most in ((0.012, 0.035), (0.035, 0.12)):
        field, grain = noise(least, most)
        field = np.abs(field) * rng.choice([-1.5, 1.5]).item() if rng.random() < 0.5 else field
        depth += field * strength * (rng.uniform(0, 0.3) * grain)
    if rng.random() < 0.2:  # dark or shiny
        patches = (noise(0.06, 0.2)[0] - rng.uniform(-0.5, 1)).clip(0, 1) * strength
        depth += noise(pixel, 3 * pixel)[0] * patches * rng.uniform(0.005, 0.04)
    return np.maximum(depth, 0.08)
