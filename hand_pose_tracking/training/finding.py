"""Trains the detector and the locator on whole scenes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.datasets.cache import FrameCache
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.crop import LOOK_METRES, LOOK_PIXELS, MIRRORED, UP, Cube
from hand_pose_tracking.hands.detect import thumbnail
from hand_pose_tracking.hands.detect.thumbnail import Thumbnail
from hand_pose_tracking.hands.visibility import exposure
from hand_pose_tracking.inference.runner import load
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.training.hand_data import CachedTask, cover, cut_off, eat_away
from hand_pose_tracking.training.hand_stills import distance
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

SEEN, UNSEEN = 0.55, 0.15
"""Exposures from which a hand must be found, and up to which it must not. Between, either."""


def exposures(cache: FrameCache) -> np.ndarray:
    """(frames, hands)."""
    return np.array(
        [[exposure(cache.depth(i), hand) for hand in cache.joints[i]] for i in range(len(cache))]
    )


@dataclass(frozen=True)
class DetectorSettings:
    cut_off: float = 0.1


class DetectorTask(CachedTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(DetectorSettings, recipe.task, "task")
        super().__init__(recipe)
        self.preprocessing = {"focal": thumbnail.FOCAL}
        self._exposures = {key: exposures(cache) for key, cache in self.caches.items()}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        cache, examples = self.caches[validation], []
        rows, columns = np.indices((48, 56))
        for index in rng.integers(len(cache), size=size):
            depth, shown = cache.depth(index), self._exposures[validation][index]
            if shown[0] > SEEN and rng.random() < self.settings.cut_off:
                depth, shown = (
                    cut_off(rng, depth, cache.joints[index, 0]),
                    np.minimum(shown, (1, SEEN)),
                )
            focal = thumbnail.FOCAL * rng.uniform(0.9, 1.1)
            camera = Camera(focal, focal, *rng.normal((56, 48), (8, 4)))
            view = Thumbnail.through(depth, camera, (112, 96))
            points = view.points(rows, columns)
            target, weight = np.zeros(rows.shape), np.ones(rows.shape)
            for joints, share in zip(cache.joints[index], shown, strict=True):
                if share > UNSEEN:
                    centre = joints.mean(0)
                    nearness = np.exp(-((points - centre) ** 2).sum(2) / (2 * 0.05**2))
                    target = np.maximum(target, np.minimum(1.4 * nearness, 1))
                    # A far hand has few pixels, and counts as much as a near one.
                    weight[nearness > 0.1] = 4 * centre[2] ** 2 + 0.3 if share > SEEN else 0
            channels = view.channels()
            if rng.random() < 0.5:
                # Rolled by a column, so that a mirrored cell still lies over its own pixel.
                channels = np.roll(channels[..., ::-1], -1, axis=2)
                target, weight = target[:, ::-1], weight[:, ::-1]
            examples.append({"overview": channels, "target": target, "weight": weight})
        return stacked(examples)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        overviews = batch["overview"].contiguous(memory_format=torch.channels_last)
        logits = self.network(overviews)[0][:, 0]
        target = batch["target"]
        confusion = binary_cross_entropy_with_logits(logits, target, reduction="none")
        focus = (logits.sigmoid() - target).abs() + 0.05
        best = target.flatten(1).gather(1, logits.flatten(1).argmax(1, keepdim=True))[:, 0]
        return {
            "loss": 100 * (confusion * focus * batch["weight"]).mean(),
            "found": masked_mean(best > 0.2, target.amax((1, 2)) > 0.8),
        }


@dataclass(frozen=True)
class LocatorSettings:
    detector: str = "hand_detector"
    """Its mistakes are what the locator learns to reject."""


class LocatorTask(CachedTask):
    def __init__(self, recipe: Recipe) -> None:
        settings = fill(LocatorSettings, recipe.task, "task")
        super().__init__(recipe)
        self.preprocessing = {"crop_pixels": LOOK_PIXELS, "crop_metres": LOOK_METRES}
        detect = load(open_weights(settings.detector))
        self._hands, self._decoys = {}, {}
        for key, cache in self.caches.items():
            shown, decoys = exposures(cache), []
            for index in tqdm(range(len(cache)), "detector's mistakes", unit="frame", disable=None):
                view = Thumbnail.of(cache.depth(index))
                hands = cache.joints[index, shown[index] > UNSEEN].mean(1)
                for place in view.places(detect(view.channels()[None])[0][0, 0], -4, 4):
                    if (np.linalg.norm(hands - place, axis=1) > 0.15).all():
                        decoys.append((index, *place))
            self._hands[key], self._decoys[key] = np.argwhere(shown > SEEN), np.array(decoys)

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        cache, examples = self.caches[validation], []
        hands, decoys = self._hands[validation], self._decoys[validation]
        decoy_count = size // 2 if len(decoys) else 0
        indices, slots = rng.choice(hands, size - decoy_count).T
        hands = cache.joints[indices, slots].astype(float)
        # Half are a first look, from a point on the surface; half follow a hand that was found.
        first = rng.random((len(hands), 1)) < 0.5
        centres, headings = hands.mean(1), heading(hands, self.layout)
        guesses = centres + rng.normal(size=centres.shape) * np.where(first, 0.032, 0.014)
        ups = np.where(first, 0.5 * UP, headings) + rng.normal(0, 0.33, centres.shape)
        for n, index in enumerate(indices):
            depth = cache.depth(index)
            if rng.random() < 0.2:
                depth = cut_off(rng, depth, hands[n])
            cube = Cube.around(guesses[n], ups[n], LOOK_METRES * rng.uniform(0.9, 1.1))
            label = [cache.right[index, slots[n]], *cube.to_cube(centres[n, None])[0]]
            examples.append(
                _look(rng, cube.crop(depth, LOOK_PIXELS), [1, *label, *headings[n] @ cube.rotation])
            )
        for index, *place in rng.choice(decoys, decoy_count):
            depth = cache.depth(int(index))
            if rng.random() < 0.3:
                depth = cut_off(rng, depth, rng.normal(place, 0.035, (8, 3)))
            up = rng.normal(0.5 * UP, 0.6)
            cube = Cube.around(rng.normal(place, 0.015), up, LOOK_METRES * rng.uniform(0.8, 1.5))
            examples.append(_look(rng, cube.crop(depth, LOOK_PIXELS), [0] * 8))
        return stacked(examples)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        (output,), label = self.network(batch["crop"]), batch["label"]
        hand = label[:, 0]
        confusion = binary_cross_entropy_with_logits(output[:, :2], label[:, :2], reduction="none")
        offset = masked_mean(distance(output[:, 2:5] - label[:, 2:5]), hand)
        turn = masked_mean(distance(output[:, 5:] - label[:, 5:]), hand)
        correct = (output[:, :2] > 0) == (label[:, :2] > 0)
        return {
            "loss": 3 * confusion[:, 0].mean()
            + 0.15 * masked_mean(confusion[:, 1], hand)
            + 6 * offset
            + turn,
            "presence": correct[:, 0].float().mean(),
            "side": masked_mean(correct[:, 1], hand),
            "mm": offset * LOOK_METRES * 500,
            "turn": turn,
        }


def _look(rng: np.random.Generator, crop: np.ndarray, label: list[float]) -> dict[str, np.ndarray]:
    values = np.array(label, float)
    if rng.random() < 0.1:
        cover(rng, crop, 0.1, 0.35)
    if rng.random() < (0.15 if values[0] else 0.55):
        eat_away(rng, crop, values[2:4], 0.55 * values[0])
    if rng.random() < 0.5:
        crop, values = (
            crop[:, ::-1],
            np.array([values[0], 1 - values[1], *values[2:] * np.tile(MIRRORED, 2)]),
        )
    return {"crop": crop[None], "label": values}
