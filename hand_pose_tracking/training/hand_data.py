"""What the hand tasks share: their caches, and the ways in which they vary a frame."""

from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import MEDIAPIPE, Skeleton
from hand_pose_tracking.datasets.cache import FrameCache
from hand_pose_tracking.datasets.sources import cache_of, skeleton_of
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, MIRRORED, Cube
from hand_pose_tracking.hands.detect.locator import home_in
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.networks.hand import HandNetwork
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task


class CachedTask(Task):
    close = False
    """Whether each frame is needed only around its hand."""

    def __init__(self, recipe: Recipe, **options: Any) -> None:
        self.layout = skeleton_of(recipe.data)
        self.options = recipe.options | options
        self.network = build(recipe.network, self.options)
        if recipe.validation and (other := skeleton_of(recipe.validation)) != self.layout:
            raise InputError(
                f"The data has the skeleton {self.layout.name} and the validation {other.name}. "
                "Name another validation set, or none with validation=null."
            )
        sources = {False: recipe.data, True: recipe.validation}
        self.caches = {
            key: cache_of(source, close=self.close) for key, source in sources.items() if source
        }
        self.examples = len(self.caches[False])


class PoseTask(CachedTask):
    network: HandNetwork
    close = True

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, joints=len(skeleton_of(recipe.data).joints))
        self.skeleton = self.layout.name
        self.preprocessing = {
            "crop_pixels": CROP_PIXELS,
            "crop_metres": CROP_METRES,
            "state_size": self.network.state_size,
        }
        self.aims = {key: _aims(cache, self.layout) for key, cache in self.caches.items()}
        """Where the finder would put each frame's cube: centres and headings."""


def _aims(cache: FrameCache, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    joints = cache.joints[:, 0].astype(float)
    centres, headings = joints.mean(1), heading(joints, skeleton)
    if skeleton != MEDIAPIPE:
        # The locator aims at the mean of MediaPipe's joints, which other labels do not give.
        locate = load(open_weights("hand_locator"))
        for index in tqdm(range(len(cache)), "locating", unit="frame", disable=None):
            seen = home_in(locate, cache.depth(index), centres[index], headings[index])
            if seen.presence > 0 and np.linalg.norm(seen.centre - centres[index]) < 0.06:
                centres[index], headings[index] = seen.centre, seen.heading
    return centres, headings


def cut_off(rng: np.random.Generator, depth: DepthImage, joints: np.ndarray) -> DepthImage:
    """The image ending close around the hand, as at a frame's border or in a region of interest."""
    pixels = depth.camera.project(joints)
    margins = rng.uniform(-0.012, 0.04, (2, 2)) + 0.3 * (rng.random((2, 2)) < 0.3)
    margins *= depth.camera.fx / joints[0, 2]
    return depth.part(pixels.min(0) - margins[0], pixels.max(0) + margins[1])


def cover(rng: np.random.Generator, crop: np.ndarray, least: float, most: float) -> None:
    """Hides part of a crop behind a board, whose sides are `least` to `most` of the crop's."""
    size = len(crop)
    half = rng.uniform(least, most, 2) * size / 2
    middle = size * rng.uniform(0.25, 0.75, 2)
    (top, left), (bottom, right) = np.maximum([middle - half, middle + half], 0).astype(int)
    board = crop[top:bottom, left:right]
    level = (-1, -1, rng.uniform(-1, -0.4), 1)[rng.integers(4)]
    board[:] = 1 if level == 1 else np.minimum(board, level)


def eat_away(rng: np.random.Generator, crop: np.ndarray, middle: np.ndarray, spared: float) -> None:
    """Drops ragged patches, as hair and dark or shiny things do, often leaving only an island.

    Nothing within `spared` of `middle` is dropped. Both are in cube coordinates.
    """
    size = len(crop)
    line = np.linspace(-1, 1, size, dtype=np.float32)
    away = np.hypot(line - middle[0], line[:, None] - middle[1])
    noise = sum(
        cv2.resize(rng.standard_normal((cells, cells), np.float32), (size, size)) * strength
        for cells, strength in (
            (rng.integers(4, 10), 1),
            (rng.integers(12, 40), rng.uniform(0.1, 0.8)),
        )
    )
    lost = noise + rng.uniform(0, 5) * (away - rng.uniform(0.3, 0.9)) > rng.uniform(0, 0.8)
    lost |= crop > rng.uniform(0.1, 2)
    crop[lost & (away > spared)] = 1


def right_handed(
    cube: Cube, depth: DepthImage, joints: np.ndarray, *, mirror: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The crop and the joints in cube coordinates, mirrored as the tracker does for a left hand."""
    crop, pose = cube.crop(depth, CROP_PIXELS), cube.to_cube(joints)
    return (crop[:, ::-1], pose * MIRRORED) if mirror else (crop, pose)
