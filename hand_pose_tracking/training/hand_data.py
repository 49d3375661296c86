"""What the hand tasks share: their data, and the ways in which they vary a frame."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.datasets.sampling import Sampler
from hand_pose_tracking.datasets.sources import skeleton_of
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, MIRRORED, Cube
from hand_pose_tracking.hands.detect.locator import Locator
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.networks.hand import HandNetwork
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task


class DepthTask(Task):
    close = False
    """Whether each frame is needed only around its hand."""

    def __init__(self, recipe: Recipe, length: int = 1, **options: Any) -> None:
        self.layout = skeleton_of(recipe.data)
        self.options = recipe.options | options
        self.network = build(recipe.network, self.options)
        if recipe.validation and (other := skeleton_of(recipe.validation)) != self.layout:
            raise InputError(
                f"The data has the skeleton {self.layout.name} and the validation {other.name}. "
                "Name another validation set, or none with validation=null."
            )
        self.data = {False: Sampler(recipe.data, length, close=self.close)}
        """For training, and under True for validation."""
        if recipe.validation:
            self.data[True] = Sampler(recipe.validation, length, close=self.close)
        elif recipe.init and recipe.data.path and (held := self.data[False].hold_out()):
            self.data[True], self.validates = held, True
        self.examples = len(self.data[False])


class PoseTask(DepthTask):
    network: HandNetwork
    close = True

    def __init__(self, recipe: Recipe, length: int = 1) -> None:
        layout = skeleton_of(recipe.data)
        # The colour network gives MediaPipe's joints, and no others.
        others = (
            {"keypoints": False} if layout != MEDIAPIPE and recipe.options.get("keypoints") else {}
        )
        super().__init__(recipe, length, joints=len(layout.joints), **others)
        self.skeleton = layout.name
        self.preprocessing = {
            "crop_pixels": CROP_PIXELS,
            "crop_metres": CROP_METRES,
            "state_size": self.network.state_size,
        }

    @cached_property
    def locator(self) -> Locator:
        return Locator("hand_locator")

    def aim(self, frame: LabelledFrame) -> tuple[np.ndarray, np.ndarray]:
        """Where the finder would put the first hand's cube: its centre and heading."""
        centre, up = frame.joints[0].mean(0), heading(frame.joints[0], self.layout)
        if self.layout != MEDIAPIPE:
            # It aims at the mean of MediaPipe's joints, which other labels do not give.
            seen = self.locator.home_in(frame.depth, centre, up)
            if seen.presence > 0 and np.linalg.norm(seen.centre - centre) < 0.06:
                return seen.centre, seen.heading
        return centre, up


def hard_negative(
    rng: np.random.Generator, locator: Locator, depth: DepthImage, middle: np.ndarray
) -> tuple[DepthImage, np.ndarray, np.ndarray]:
    """A thing's image, perhaps cut, with the centre and heading at which it most resembles a hand.

    Tracking shows the networks nothing else: they would learn that whatever is upright is a hand.
    """
    if rng.random() < 0.12:
        depth = cut_off(rng, depth, rng.normal(middle, 0.035, (8, 3)))
    elif rng.random() < 0.25:
        depth = truncated(rng, depth, rng.normal(middle, 0.05, (8, 3)))[0]
    looks = [locator.look(depth, rng.normal(middle, 0.025), rng.normal(size=3)) for _ in range(3)]
    best = max(looks, key=lambda seen: seen.presence)
    best = locator.look(depth, best.centre, best.heading)
    offset = best.centre - middle
    return depth, middle + offset * min(0.06 / (np.linalg.norm(offset) + 1e-9), 1), best.heading


def truncated(
    rng: np.random.Generator, depth: DepthImage, joints: np.ndarray
) -> tuple[DepthImage, float]:
    """The image with an edge through the hand, and the share of joints that are left in it."""
    pixels, axis = depth.camera.project(joints), rng.integers(2)
    corners, end = np.array([(0.0, 0.0), depth.pixels.shape[::-1]]), rng.integers(2)
    least, most = pixels[:, axis].min(), pixels[:, axis].max()
    corners[end, axis] = least + abs(end - rng.uniform(0, 1) ** 1.6) * (most - least)
    part = depth.part(*corners)
    inside = (pixels[:, axis] < corners[end, axis]) == end
    return part, 1.0 if part is depth else float(inside.mean())


def hidden(rng: np.random.Generator, depth: DepthImage, joints: np.ndarray) -> DepthImage:
    """The image with a board before the whole hand."""
    pixels, nearest = depth.camera.project(joints), joints[:, 2].min()
    margins = (0.005 + rng.exponential(0.04, (2, 2))) * depth.camera.fx / nearest
    (left, top), (right, bottom) = np.maximum(
        [pixels.min(0) - margins[0], pixels.max(0) + margins[1]], 0
    ).astype(int)
    covered, level = depth.pixels.copy(), nearest - 0.012 - rng.exponential(0.09)
    covered[top:bottom, left:right] = max(level, 0) / depth.unit * (rng.random() < 0.85)
    return DepthImage(covered, depth.unit, depth.camera)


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
