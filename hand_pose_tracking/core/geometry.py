"""Rotations and rigid transforms, as matrices."""

import math
from collections.abc import Sequence

import numpy as np


def turn(axis: int, angle: np.ndarray | float) -> np.ndarray:
    """Rotation matrices (..., 3, 3) about x, y or z."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    sine = np.sin(angle)
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(angle)
    matrix[..., second, first], matrix[..., first, second] = sine, -sine
    return matrix


def affine(linear: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Homogeneous transforms (..., 4, 4)."""
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], shift.shape[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, shift, 1
    return matrix


def apply(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Transforms (..., 4, 4) applied to points (..., N, 3)."""
    return points @ transform[..., :3, :3].swapaxes(-1, -2) + transform[..., None, :3, 3]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def axes_along(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Axes (..., 3, 3) with this y, and an x as near to the given one as can be."""
    y = unit(y)
    x = unit(x - y * np.sum(x * y, axis=-1, keepdims=True))
    return np.stack(np.broadcast_arrays(x, y, np.cross(x, y)), axis=-1)


def axes_towards(forward: Sequence[float], up: Sequence[float]) -> list[list[float]]:
    """The axes, as columns, of an optical frame with this z, and its -y nearest to `up`."""
    # Scalar arithmetic: numpy's overhead on three numbers is ten times the work.
    (zx, zy, zz), (ux, uy, uz), length = forward, up, math.hypot(*forward)
    zx, zy, zz = zx / length, zy / length, zz / length
    along = ux * zx + uy * zy + uz * zz
    yx, yy, yz = along * zx - ux + 1e-12, along * zy - uy + 1e-11, along * zz - uz
    length = math.hypot(yx, yy, yz)
    yx, yy, yz = yx / length, yy / length, yz / length
    xx, xy, xz = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
    return [[xx, yx, zx], [xy, yy, zy], [xz, yz, zz]]
