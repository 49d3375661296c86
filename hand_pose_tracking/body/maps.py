"""Reads joints and necks, to a fraction of a cell, out of a body network's maps."""

import math
from functools import cache

import cv2
import numpy as np

from hand_pose_tracking.core.skeleton import OTHER_SIDE

JOINTS = 9
PEAK_CELLS = 1.5
"""The radius over which a peak's cells are averaged."""


def joints_in(maps: np.ndarray, stride: float) -> tuple[np.ndarray, np.ndarray]:
    """Pixels (9, 2) in the crop, and confidences (9,)."""
    shape = maps.shape[2:]
    flat, cells = maps[:JOINTS].reshape(JOINTS, 4, -1), _cells(shape)
    belief = np.exp(np.maximum(flat[:, 0] - flat[:, 0].max(1, keepdims=True), -30))
    near = belief * _neighbourhoods(shape)[belief.argmax(1)]
    mass = near.sum(1)
    x, y, in_view = ((flat[:, 1:] + cells) @ near[..., None])[..., 0].T / mass
    confidence = np.minimum(1.3 * mass / belief.sum(1), 1) / (1 + np.exp(-in_view.clip(-30, 30)))
    return (np.column_stack([x, y]).astype(float) + 0.5) * stride - 0.5, confidence


def necks_in(
    maps: np.ndarray, stride: float, least: float
) -> list[tuple[float, np.ndarray, float]]:
    """Each peak's probability, pixel, and torso size over the usual one, the likeliest first."""
    logits, peaks = maps[JOINTS, 0], []
    is_peak = (logits > math.log(least / (1 - least))) & (logits == cv2.dilate(logits, None))  # type: ignore[call-overload]
    for row, column in zip(*np.nonzero(is_peak), strict=True):
        logit, dx, dy, log_size = maps[JOINTS, :, row, column].tolist()
        neck = (np.array([column + dx, row + dy]) + 0.5) * stride - 0.5
        peaks.append((1 / (1 + math.exp(-logit)), neck, math.exp(min(max(log_size, -1), 1))))
    return sorted(peaks, key=lambda peak: -peak[0])


def unmirrored(maps: np.ndarray) -> np.ndarray:
    """The maps of a crop, from those of its mirror image."""
    result = maps[[*OTHER_SIDE, JOINTS], ..., ::-1]
    result[:, 1] *= -1
    return result


@cache
def _cells(shape: tuple[int, int]) -> np.ndarray:
    rows, columns = np.indices(shape, np.float32).reshape(2, -1)
    return np.stack([columns, rows, 0 * rows])


@cache
def _neighbourhoods(shape: tuple[int, int]) -> np.ndarray:
    x, y, _ = _cells(shape)
    return np.exp(
        -(
            np.minimum(((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) / (2 * PEAK_CELLS) ** 2, 5)
            ** 2
        )
    )
