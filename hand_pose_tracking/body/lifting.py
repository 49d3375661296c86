"""Joints in metres, from their pixels and a depth image."""

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import HIPS, SHOULDERS

# Each joint, the one that it hangs from (-1: the torso), and how far nearer or farther it can be.
TRUNK = (
    (0, -1, 0.45, 0.15),
    *((j, -1, 0.22, 0.25) for j in (1, 2)),
    *((j, -1, 0.35, 0.3) for j in (7, 8)),
)
ARMS = (*((j, j - 2, 0.38, 0.12) for j in (3, 4)), *((j, j - 2, 0.35, 0.05) for j in (5, 6)))
RADIUS = 0.12
"""In torso heights: of the disc around a joint in which its surface is looked for."""
TORSO_QUANTILE = 0.72
"""Much may be in front of a torso, but little can be seen through it: its depths' far end is it."""
HANDS_AHEAD = 0.6
"""The most metres by which hands are before their shoulders."""
HUMAN_TORSO = (0.12, 1.1)
"""Metres high. Beyond them the depth has another unit, or is that of something else."""
RANGE = (0.25, 10.0)
"""Metres within which unaligned depth is looked for."""
_DISC = np.argwhere(np.hypot(*np.mgrid[-4:5, -4:5]) <= 4) / 4 - 1
# On the torso: across it in half shoulder widths, and down it in its heights.
_TORSO = np.array(
    [(across, down) for across in np.linspace(-0.85, 0.85, 12) for down in (0.03, 0.08, 0.13)]
    + [(across, down) for across in np.linspace(-0.6, 0.6, 5) for down in np.arange(0.22, 0.7, 0.1)]
)
_CORNERS = (_TORSO[:, 0] < -0.65, _TORSO[:, 0] > 0.65)


def lifted(
    pixels: np.ndarray, torso_size: float, depth: DepthImage, colour: ColourImage
) -> np.ndarray | None:
    """(9, 3) points on the body's surface in the colour's frame. None without a torso's depth.

    A joint takes a surface around its pixel, among those that its limb can reach. A pixel that has
    slipped off an arm finds only the wall, so it takes the depth of the joint before.
    """
    rays, size = _rays(colour.camera, pixels), torso_size / colour.camera.fy
    points, neck = rays[:, :2], rays[SHOULDERS, :2].mean(0)
    down = points[HIPS].mean(0) - neck
    axes = np.array([points[1] - neck, down * size / (np.linalg.norm(down) + 1e-9)])
    discs = points[:, None] + RADIUS * size * _DISC
    spots = np.vstack([neck + _TORSO @ axes, *discs])
    depths = _depths(spots, size, depth, colour.from_depth)
    around = np.sort(depths[len(_TORSO) :].reshape(len(points), -1))
    torso = _torso_depth(depths[: len(_TORSO)], around[0])
    if not HUMAN_TORSO[0] < torso * size < HUMAN_TORSO[1]:
        return None
    z = np.full(len(points) + 1, torso)
    spare = np.zeros_like(z)  # how much nearer an elbow without depth of its own may really be
    for limb in TRUNK + ARMS:
        joint, parent, nearer, farther = limb
        row, nearest = around[joint], max(z[parent] - nearer - spare[parent], 0)
        found = row[(row > nearest) & (row < z[parent] + farther)]
        if len(found) < 3:
            z[joint], spare[joint] = z[parent], nearer * (limb in ARMS)
        else:
            # An arm is thin and lies in front; a shoulder is broad, and a hand may pass before it.
            z[joint] = found[min(len(found) // 4, 4) if limb in ARMS else len(found) * 3 // 5]
    return rays * z[:-1, None]


def _torso_depth(torso: np.ndarray, face: np.ndarray) -> float:
    """Hands can cover most of a chest, but then two of the shoulders and the face show it."""
    if not (chest := _quantile(torso, TORSO_QUANTILE)):
        return 0.0
    parts = (*(torso[corner] for corner in _CORNERS), face)
    behind = sorted(_quantile(part, 0.5) for part in parts)[1]
    surface = behind if chest < behind < chest + HANDS_AHEAD else chest
    # Of a turned torso, that is the far side.
    return _quantile(torso[np.abs(torso - surface) < 0.2], 0.5) or surface


def _quantile(depths: np.ndarray, share: float) -> float:
    valid = np.sort(depths[depths > 0])
    return float(valid[int(share * len(valid))]) if len(valid) else 0.0


def _depths(spots: np.ndarray, size: float, depth: DepthImage, to_colour: np.ndarray) -> np.ndarray:
    """Metres along the colour camera's axis, or 0, for spots on its plane at one metre."""
    rays = np.column_stack([spots, np.ones(len(spots))])
    if not np.array_equal(to_colour, np.eye(4)):
        return _registered(rays, size, depth, to_colour)
    places = np.rint(depth.camera.project(rays)).astype(int)
    inside = ((places >= 0) & (places < depth.pixels.shape[::-1])).all(1)
    columns, rows = (places * inside[:, None]).T
    return np.nan_to_num(depth.pixels[rows, columns] * depth.unit * inside, posinf=0)


def _registered(
    rays: np.ndarray, size: float, depth: DepthImage, to_colour: np.ndarray
) -> np.ndarray:
    """Takes only a sparse grid of the depth around these rays into the colour camera's view."""
    rotation, shift = to_colour[:3, :3], to_colour[:3, 3]
    least, most = rays[:, :2].min(0), rays[:, :2].max(0)
    corners = np.array([(x, y, 1) for x in (least[0], most[0]) for y in (least[1], most[1])])
    ends = (np.multiply.outer(RANGE, corners).reshape(-1, 3) - shift) @ rotation
    seen = depth.camera.project(np.vstack([ends, (2 * rays[::16] - shift) @ rotation]))
    step = max(int(0.025 * size * depth.camera.fy), 1)
    (left, top), (right, bottom) = np.clip(
        [seen.min(0) - step, seen.max(0) + 2 * step], 0, depth.pixels.shape[::-1]
    ).astype(int)
    metres = depth.pixels[top:bottom:step, left:right:step] * depth.unit
    rows, columns = np.nonzero((metres > 0) & (metres < np.inf))
    if not len(rows):
        return np.zeros(len(rays))
    places = np.column_stack([columns * step + left, rows * step + top]).astype(float)
    points = (_rays(depth.camera, places) * metres[rows, columns, None]) @ rotation.T + shift
    points = points[points[:, 2] > 0]
    # Cells are wider than the grid, so that no surface has holes through which the wall shows.
    cell = 1.5 * step / min(depth.camera.fx, depth.camera.fy)
    cells = np.floor((points[:, :2] / points[:, 2:] - least) / cell).astype(int)
    nearest = np.full(((most - least) / cell).astype(int) + 1, np.inf)
    inside = ((cells >= 0) & (cells < nearest.shape)).all(1)
    np.minimum.at(nearest, tuple(cells[inside].T), points[inside, 2])
    return np.nan_to_num(nearest[tuple(((rays[:, :2] - least) / cell).astype(int).T)], posinf=0)


def _rays(camera: Camera, pixels: np.ndarray) -> np.ndarray:
    if camera.distortion:
        coefficients = np.array(camera.distortion)
        pixels = camera.lens.undistortPoints(
            pixels[:, None], camera.matrix, coefficients, P=camera.matrix
        )[:, 0]
    return camera.unproject(np.column_stack([pixels, np.ones(len(pixels))]))


def flat(pixels: np.ndarray, frame: tuple[int, ...], focal: float) -> np.ndarray:
    """For display without depth: the joints on a plane a metre from the camera."""
    return _rays(Camera(focal, focal, frame[1] / 2, frame[0] / 2), pixels)
