"""A depth buffer for skinned meshes and for boxes, cylinders and ellipsoids."""

import numpy as np
from numba import njit

BOX, CYLINDER, ELLIPSOID = range(3)
"""Solids that fill the cube from -1 to 1. A cylinder's axis is y."""
NEAR = 0.08


@njit(cache=True, fastmath=True, error_model="numpy")
def draw_mesh(
    depth: np.ndarray,
    to_pixels: np.ndarray,
    vertices: np.ndarray,
    faces: np.ndarray,
    bones: np.ndarray,
    weights: np.ndarray,
    winding: float,
    surfaces: np.ndarray,
    first: int,
) -> None:
    """Skins a mesh and draws its front faces. `to_pixels` is each bone's 3x4 projection.

    Unless `surfaces` is empty, it takes each pixel's face, counted from `first`.
    """
    height, width = depth.shape
    screen = np.zeros((len(vertices), 3))
    for v in range(len(vertices)):
        x, y, z = vertices[v, 0], vertices[v, 1], vertices[v, 2]
        for k in range(4):
            weight, b = weights[v, k], bones[v, k]
            if weight > 0:
                for r in range(3):
                    row = to_pixels[b, r, 0] * x + to_pixels[b, r, 1] * y + to_pixels[b, r, 2] * z
                    screen[v, r] += weight * (row + to_pixels[b, r, 3])
        inverse = 1 / screen[v, 2] if screen[v, 2] > NEAR else 0.0
        screen[v, 0] *= inverse
        screen[v, 1] *= inverse
        screen[v, 2] = inverse
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        ax, ay, az = screen[a, 0], screen[a, 1], screen[a, 2]
        bx, by, bz = screen[b, 0], screen[b, 1], screen[b, 2]
        cx, cy, cz = screen[c, 0], screen[c, 1], screen[c, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area * winding > -1e-9 or az * bz * cz == 0:
            continue
        left, right = int(max(np.ceil(min(ax, bx, cx)), 0)), int(min(max(ax, bx, cx) + 1, width))
        top, bottom = int(max(np.ceil(min(ay, by, cy)), 0)), int(min(max(ay, by, cy) + 1, height))
        scale = 1 / area
        for row in range(top, bottom):
            for column in range(left, right):
                u = ((column - ax) * (cy - ay) - (row - ay) * (cx - ax)) * scale
                w = ((bx - ax) * (row - ay) - (by - ay) * (column - ax)) * scale
                if min(u, w, 1 - u - w) >= 0:
                    z = 1 / (az + u * (bz - az) + w * (cz - az))
                    if z < depth[row, column]:
                        depth[row, column] = z
                        if len(surfaces):
                            surfaces[row, column] = first + f


@njit(cache=True, fastmath=True, error_model="numpy")
def draw_solids(
    depth: np.ndarray, kinds: np.ndarray, to_pixels: np.ndarray, from_pixels: np.ndarray
) -> None:
    """Casts a ray through each pixel that a solid may cover."""
    for s in range(len(kinds)):
        left, right, top, bottom = _bounds(to_pixels[s], depth.shape[1], depth.shape[0])
        m, kind = from_pixels[s], kinds[s]
        ox, oy, oz = m[0, 3], m[1, 3], m[2, 3]
        round_y = 1.0 if kind == ELLIPSOID else 0.0
        for row in range(top, bottom):
            line = depth[row, left:right]
            x0 = m[0, 0] * left + m[0, 1] * row + m[0, 2] + 1e-12
            y0 = m[1, 0] * left + m[1, 1] * row + m[1, 2] + 1e-12
            z0 = m[2, 0] * left + m[2, 1] * row + m[2, 2] + 1e-12
            xs, ys, zs = m[0, 0], m[1, 0], m[2, 0]
            for i in range(len(line)):
                dx, dy, dz = x0 + xs * i, y0 + ys * i, z0 + zs * i
                enter, leave = _between_walls(oy, dy, NEAR - 1, 1e9)
                if kind == BOX:
                    enter, leave = _between_walls(ox, dx, enter, leave)
                    enter, leave = _between_walls(oz, dz, enter, leave)
                else:
                    a = dx * dx + dz * dz + round_y * dy * dy
                    b = ox * dx + oz * dz + round_y * oy * dy
                    c = ox * ox + oz * oz + round_y * oy * oy - 1
                    half = np.sqrt(max(b * b - a * c, 0.0))
                    enter, leave = max(enter, (-b - half) / a), min(leave, (-b + half) / a)
                hit = (enter > NEAR) & (enter + 1e-9 < leave)
                line[i] = min(line[i], enter if hit else 1e9)


@njit(inline="always")
def _between_walls(origin: float, step: float, enter: float, leave: float) -> tuple[float, float]:
    inverse = 1 / step
    first, second = (-1 - origin) * inverse, (1 - origin) * inverse
    return max(enter, min(first, second)), min(leave, max(first, second))


@njit(cache=True, error_model="numpy")
def _bounds(m: np.ndarray, width: int, height: int) -> tuple[int, int, int, int]:
    left, right, top, bottom, behind = 1e9, -1e9, 1e9, -1e9, 0
    for corner in range(8):
        x, y, z = (corner & 1) * 2 - 1, (corner & 2) - 1, (corner & 4) // 2 - 1
        w = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
        if w < NEAR:
            behind += 1
            continue
        u = (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) / w
        v = (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) / w
        left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
    if 0 < behind < 8:
        return 0, width, 0, height
    if right < 0 or bottom < 0 or left > width or top > height:
        return 0, 0, 0, 0
    return (
        int(max(left, 0)),
        int(min(right + 1, width)),
        int(max(top, 0)),
        int(min(bottom + 1, height)),
    )
