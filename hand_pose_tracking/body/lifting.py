"""Joints in metres, from their pixels and an aligned depth image."""

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import HIPS, SHOULDERS

# Each joint, the one that it hangs from (-1: the chest), and how far nearer or farther it can be.
LIMBS = (
    (0, -1, 0.45, 0.15),
    *((joint, -1, 0.25, 0.25) for joint in (1, 2)),
    *((joint, -1, 0.35, 0.3) for joint in (7, 8)),
    *((joint, joint - 2, 0.38, 0.12) for joint in (3, 4)),
    *((joint, joint - 2, 0.35, 0.05) for joint in (5, 6)),
)
_DISC = np.argwhere(np.hypot(*np.mgrid[-4:5, -4:5]) <= 4) / 4 - 1


def lifted(
    pixels: np.ndarray, torso_size: float, frame: tuple[int, ...], depth: DepthImage
) -> np.ndarray | None:
    """(9, 3) points on the body's surface, or None where the chest has no depth.

    A joint takes the near surface around its pixel, among those that its limb can reach. A pixel
    that has slipped off an arm finds only the wall, so it takes the depth of the joint before.
    """
    scale = np.divide(depth.pixels.shape[::-1], frame[1::-1])
    pixels, radius = (pixels + 0.5) * scale - 0.5, 0.12 * torso_size * scale[1]
    neck = pixels[SHOULDERS].mean(0)
    down = pixels[HIPS].mean(0) - neck
    chest = neck + down * min(0.2, 2 * radius / (np.linalg.norm(down) + 1e-9))
    spots = np.rint(np.vstack([pixels, chest])[:, None] + radius * _DISC).astype(int)
    inside = ((spots >= 0) & (spots < depth.pixels.shape[::-1])).all(2)
    spots[~inside] = 0
    samples = np.where(inside, depth.pixels[spots[..., 1], spots[..., 0]] * depth.unit, 0)
    samples = np.sort(np.nan_to_num(samples, posinf=0))
    on_chest = samples[-1][samples[-1] > 0]
    if not len(on_chest):
        return None
    z = np.full(len(samples), on_chest[len(on_chest) // 2])
    for joint, parent, nearer, farther in LIMBS:
        row = samples[joint]
        reachable = row[(row > max(z[parent] - nearer, 0)) & (row < z[parent] + farther)]
        z[joint] = reachable[min(len(reachable) // 4, 4)] if len(reachable) > 2 else z[parent]
    return _rays(depth.camera, pixels) * z[:-1, None]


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
