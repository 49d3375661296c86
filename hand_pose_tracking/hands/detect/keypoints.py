"""Asks the keypoint network about places in a colour image, and makes its answers metric."""

import math
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage, halved
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.crop import Cube, crop_geometry
from hand_pose_tracking.hands.detect.detection import HOPELESS, Detection
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights

USUAL_BONES = 0.85
"""Metres: all the bones of an adult's hand, end to end."""
SMALLEST, LARGEST = 0.6, 1.45
"""Of a hand, to the usual one. A surface that would make it any other size is not the hand's."""
UNDER_SKIN = 0.012
LEAST_MEASURED = 5
"""Joints that must have depth."""
SETTLED = 0.04
_PARENTS, _CHILDREN = np.array(MEDIAPIPE.bones).T
_CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)


def hand_scale(joints: np.ndarray) -> float:
    """The size of a hand (21, 3), to the usual one's in metres."""
    bones = joints[_CHILDREN] - joints[_PARENTS]
    return float(np.sqrt((bones * bones).sum(1)).sum()) / USUAL_BONES


class ColourLocator:
    def __init__(self, model: str | Path, device: str = "cpu", threads: int = 1) -> None:
        weights = open_weights(model, "hand_keypoints")
        self._network = load(weights, device, threads)
        self._pixels, self._metres = crop_geometry(weights)

    def home_in(
        self,
        depth: DepthImage,
        colour: ColourImage,
        place: np.ndarray,
        up: np.ndarray,
        scale: float,
        least: int = 1,
    ) -> Detection:
        """A hand of about this `scale`, near a place in the depth camera's frame.

        One that has no depth comes without keypoints, at the distance that its size suggests.
        """
        for looks in range(1, least + 2):
            seen, moved, scale = self._look(depth, colour, place, up, scale)
            if (looks >= least and moved < SETTLED) or seen.presence < HOPELESS:
                break
            place, up = seen.centre, seen.heading
        return seen

    def _look(
        self,
        depth: DepthImage,
        colour: ColourImage,
        place: np.ndarray,
        up: np.ndarray,
        scale: float,
    ) -> tuple[Detection, float, float]:
        """Also how far from the crop's middle the hand is, and its scale."""
        rotation, shift = colour.from_depth[:3, :3], colour.from_depth[:3, 3]
        cube = Cube.around(rotation @ place + shift, rotation @ up, self._metres * scale)
        if cube.centre[2] < cube.edge / 2:
            return Detection(-math.inf, 0, place, up), 0, scale
        (output,), (logits,) = self._network(self._crop(colour, cube)[None].astype(np.float32))
        # From the colour camera along its rays, for a hand of the usual size.
        rays = cube.to_camera(output[:, :3])
        apparent = min(max(hand_scale(rays), 0.5 * scale), 2 * scale)
        origin, rays = -shift @ rotation, rays @ rotation / apparent
        measured = _measured_scale(depth, origin, rays, scale)
        points, keypoints = origin + rays * (measured or 1), None
        if measured:
            errors = output[:, 3:] * (cube.edge / 2 * measured / apparent)
            keypoints = np.concatenate([points, errors], 1)
        direction = points[9] - points[0]
        heading = direction / (math.hypot(*direction.tolist()) + 1e-9)
        moved = math.hypot(*output[:, :2].mean(0).tolist()) * self._metres / 2
        presence, right = logits.tolist()
        return Detection(presence, right, points.mean(0), heading, keypoints), moved, measured or 1

    def _crop(self, colour: ColourImage, cube: Cube) -> np.ndarray:
        """Over so small a part of the image, a lens's distortion is a change of perspective."""
        corners = colour.camera.project(cube.to_camera(_CORNERS)).astype(np.float32)
        large = math.dist(*corners[:2].tolist()) > 1.8 * self._pixels
        side = self._pixels * (1 + large)
        warp = cv2.getPerspectiveTransform((_CORNERS[:, :2] + 1) * (side / 2) - 0.5, corners)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpPerspective(colour.pixels, warp, (side, side), flags=flags)
        return halved(crop) if large else crop


def _measured_scale(
    depth: DepthImage, origin: np.ndarray, rays: np.ndarray, guess: float
) -> float | None:
    """The factor that lays `origin + factor * rays` just under the depth image's surface."""
    height, width = depth.pixels.shape
    # Between two cameras, which pixel to read depends on the answer.
    for _ in range(2 if origin.any() else 1):
        pixels = np.rint(depth.camera.project(origin + guess * rays)).astype(int)
        inside = ((pixels >= 0) & (pixels < (width, height))).all(1)
        surface = depth.pixels[pixels[inside, 1], pixels[inside, 0]] * depth.unit
        factors = (surface + (UNDER_SKIN - origin[2])) / rays[inside, 2]
        factors = np.sort(factors[(factors > SMALLEST) & (factors < LARGEST)])
        if len(factors) < LEAST_MEASURED:
            return None
        guess = float(factors[len(factors) // 2])
    return guess
