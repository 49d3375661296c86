"""Trains the detector and the locator on whole scenes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.datasets.sampling import Sampler
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.crop import UP, Cube
from hand_pose_tracking.hands.detect.locator import Locator
from hand_pose_tracking.hands.detect.search import Detector
from hand_pose_tracking.hands.detect.thumbnail import Thumbnail
from hand_pose_tracking.hands.visibility import exposure
from hand_pose_tracking.training.hand_data import (
    DepthTask,
    cover,
    cut_off,
    eat_away,
    hard_negative,
    hidden,
    truncated,
)
from hand_pose_tracking.training.hand_stills import DEPTH_ALONE_TO, distance
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked
from hand_pose_tracking.training.warp import warped

SEEN, UNSEEN = 0.55, 0.15
"""Exposures from which a hand must be found, and up to which it must not. Between, either."""
LEGIBLE = 0.18
"""The locator's error, in cube coordinates, up to which a hand must be found."""
FOCAL = 90.0
"""Of the detector's thumbnail."""
LOCATOR_METRES = 0.36


def exposures(frame: LabelledFrame) -> np.ndarray:
    return np.array([exposure(frame.depth, hand) for hand in frame.joints])


@dataclass(frozen=True)
class DetectorSettings:
    cut_off: float = 0.1


class DetectorTask(DepthTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(DetectorSettings, recipe.task, "task")
        super().__init__(recipe)
        self.preprocessing = {"focal": FOCAL}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        rows, columns = np.indices((48, 56))
        # A scene takes far longer to render than a view of it takes to cut.
        frames, examples = self.data[validation].frames(rng, (size + 2) // 3) * 3, []
        for frame in frames[:size]:
            depth, shown = frame.depth, exposures(frame)
            if len(shown) and shown[0] > SEEN and rng.random() < self.settings.cut_off:
                depth, shown[1:] = cut_off(rng, depth, frame.joints[0]), shown[1:].clip(0, SEEN)
            focal = FOCAL * rng.uniform(0.9, 1.1)
            camera = Camera(focal, focal, *rng.normal((56, 48), (12, 8)))
            view = Thumbnail.through(depth, camera, (112, 96))
            points = view.points(rows, columns)
            target, weight = np.zeros(rows.shape), np.ones(rows.shape)
            for joints, share in zip(frame.joints, shown, strict=True):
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
            examples.append({"thumbnail": channels, "target": target, "weight": weight})
        return stacked(examples)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        thumbnails = batch["thumbnail"].contiguous(memory_format=torch.channels_last)
        logits = self.network(thumbnails)[0][:, 0]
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
    close_ups: Source | None = None
    negatives: Source | None = None
    """More hands and more things, which are cheaper to render than whole scenes."""
    locator: str = "hand_locator"
    """An earlier one, which aims at the things."""
    warp: float = 0.0
    """How strongly crops are bent. With 0 they are not turned or enlarged either."""


class LocatorTask(DepthTask):
    def __init__(self, recipe: Recipe) -> None:
        settings = fill(LocatorSettings, recipe.task, "task")
        super().__init__(recipe)
        self._pixels = self.network.example()["crop"].shape[-1]
        self.preprocessing = {"crop_pixels": self._pixels, "crop_metres": LOCATOR_METRES}
        self._warp, self._detector = settings.warp, Detector(settings.detector)
        self._earlier = Locator(settings.locator)
        self._negatives = Sampler(settings.negatives) if settings.negatives else None
        self._close_ups = Sampler(settings.close_ups) if settings.close_ups else None

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        examples: list[dict[str, object]] = []
        for frame in self._close_ups.frames(rng, size // 5) if self._close_ups else []:
            if frame.joints[0, 0, 2] < DEPTH_ALONE_TO:
                examples += [self._hand(rng, frame, 0) for _ in range(2)]
        for frame in self._negatives.frames(rng, size // 8) if self._negatives else []:
            examples += [self._thing(rng, frame.depth, frame.joints[0, 0]) for _ in range(2)]
        while len(examples) < size:
            for frame in self.data[validation].frames(rng, 6):
                shown = exposures(frame)
                examples += [self._hand(rng, frame, int(n)) for n in np.flatnonzero(shown > SEEN)]
                hands = frame.joints[shown > UNSEEN].mean(1)
                for place in self._detector.places(frame.depth, 7, least=-6):
                    if (np.linalg.norm(hands - place, axis=1) > 0.18).all():
                        examples.append(self._thing(rng, frame.depth, place))
        return stacked(examples[:size])

    def _hand(self, rng: np.random.Generator, frame: LabelledFrame, hand: int) -> dict[str, object]:
        depth, joints, shown = frame.depth, frame.joints[hand], 1.0
        centre, up = joints.mean(0), heading(joints, self.layout)
        # Some are a first look, from a point on the surface; the others follow a hand.
        guess, spread = (0.5 * UP, 0.03) if rng.random() < 0.4 else (up, 0.013)
        edge = LOCATOR_METRES * rng.uniform(0.9, 1.1)
        cube = Cube.around(rng.normal(centre, spread), rng.normal(guess, 0.33), edge)
        if rng.random() < 0.03:
            depth, shown = hidden(rng, depth, joints), 0
        elif rng.random() < 0.1:
            depth, shown = truncated(rng, depth, joints)
        elif rng.random() < 0.33:
            depth = cut_off(rng, depth, joints)
        place = [*cube.to_cube(centre[None])[0], *up @ cube.rotation, *cube.to_cube(joints).flat]
        return _example(
            rng, cube.crop(depth, self._pixels), [shown > 0.35, frame.right[hand], *place]
        )

    def _thing(
        self, rng: np.random.Generator, depth: DepthImage, place: np.ndarray
    ) -> dict[str, object]:
        if rng.random() < 0.6:
            depth, place, up = hard_negative(rng, self._earlier, depth, place)
        else:
            up = rng.normal(0.5 * UP, 0.8)
        edge = LOCATOR_METRES * rng.uniform(0.85, 1.3)
        cube = Cube.around(rng.normal(place, 0.01), rng.normal(up, 0.2), edge)
        return _example(
            rng, cube.crop(depth, self._pixels), [0] * (8 + 3 * len(self.layout.joints))
        )

    def _warped(self, crop: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        points = label[:, 2:].unflatten(1, (-1, 3)).clone()
        points[:, 1] = points[:, 0] + 0.3 * points[:, 1]  # the heading, as a place
        crop, points = warped(crop, points, self._warp, self._pixels)
        points[:, 1] = normalize(points[:, 1] - points[:, 0])
        return crop, torch.cat([label[:, :2], points.flatten(1)], 1)

    def inputs(self, rng: np.random.Generator, size: int) -> Batch:
        return {"crop": self.batch(rng, size, validation=False)["crop"]}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        crop, label = batch["crop"].float(), batch["label"]
        if self._warp and self.network.training:
            crop, label = self._warped(crop, label)
        mirrored = torch.rand(len(crop), 1, device=crop.device) < 0.5
        (output,) = self.network(torch.where(mirrored[..., None, None], crop.flip(3), crop))
        # Mirroring turns the side and every x.
        column = torch.arange(output.shape[1], device=crop.device)
        output = torch.where(mirrored & ((column == 1) | (column % 3 == 2)), -output, output)
        hand = label[:, 0]
        confusion = binary_cross_entropy_with_logits(output[:, :2], label[:, :2], reduction="none")
        offset = masked_mean(distance(output[:, 2:5] - label[:, 2:5]), hand)
        turn = masked_mean(distance(output[:, 5:8] - label[:, 5:8]), hand)
        correct = (output[:, :2] > 0) == (label[:, :2] > 0)
        joints = distance((output - label[:, : output.shape[1]])[:, 8:].unflatten(1, (-1, 3)))
        # A hand whose place cannot be read would teach that any lump is one. The others count for
        # more than things do: the pose network can still reject a thing, but not find a hand.
        error = distance(output[:, 2:5] - label[:, 2:5]).detach()
        legible = ((LEGIBLE - error) * 12).clamp(0.1, 1)
        presence = (confusion[:, 0] * torch.where(hand > 0, legible, 0.08)).mean()
        side = masked_mean(confusion[:, 1], hand)
        return {
            "loss": 14 * presence
            + side
            + 5 * offset
            + turn
            + 10 * masked_mean(joints, hand[:, None]),
            "presence": correct[:, 0].float().mean(),
            "side": masked_mean(correct[:, 1], hand),
            "mm": offset * LOCATOR_METRES * 500,
            "turn": turn,
        }


def _example(rng: np.random.Generator, crop: np.ndarray, label: list[float]) -> dict[str, object]:
    values = np.array(label, float)
    if rng.random() < 0.1:
        cover(rng, crop, 0.1, 0.35)
    if rng.random() < 0.2:
        eat_away(rng, crop, values[2:4], 0.55 * values[0])
    return {"crop": crop[None].astype(np.float16), "label": values}
