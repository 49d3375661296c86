"""Trains a hand CNN on single frames."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.datasets.cache import FrameCache
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.datasets.sources import cache_of
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, UP, Cube
from hand_pose_tracking.training.hand_data import PoseTask, cover, cut_off, eat_away, right_handed
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

MILLIMETRES = CROP_METRES / 2 * 1000
DECOY_SHARE = 0.065
DECOY_LOG_ERROR = -0.3


@dataclass(frozen=True)
class Settings:
    wrong_side: float = 0.0
    """The share of crops that show a left hand, from which the network learns to tell sides."""
    decoys: Source | None = None
    """Things that are no hand. On those the network learns to expect a large error."""
    cut_off: float = 0.25
    covered: float = 0.04


class StillsTask(PoseTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(Settings, recipe.task, "task")
        super().__init__(recipe)
        self._decoys = cache_of(self.settings.decoys) if self.settings.decoys else None
        self.preprocessing["judges"] = bool(self.settings.wrong_side and self._decoys)

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        cache, examples = self.caches[validation], []
        if self._decoys:
            examples = [self._decoy(rng, self._decoys) for _ in range(int(size * DECOY_SHARE))]
            size -= len(examples)
        indices = rng.integers(len(cache), size=size)
        hands = cache.joints[indices, 0].astype(float)
        # The finder is mostly close, and now and then well off.
        doubt = np.exp(rng.normal(0, 0.45, (size, 1)))
        centres, ups = (aim[indices] for aim in self.aims[validation])
        centres = centres + doubt * rng.normal(0, 0.007, (size, 3))
        ups = ups + doubt * rng.normal(0, 0.2, (size, 3))
        for index, joints, centre, up in zip(indices, hands, centres, ups, strict=True):
            depth, honest = cache.depth(index), rng.random() >= self.settings.wrong_side
            if rng.random() < self.settings.cut_off:
                depth = cut_off(rng, depth, joints)
            cube = Cube.around(centre, up, CROP_METRES * rng.uniform(0.94, 1.06))
            crop, pose = right_handed(cube, depth, joints, mirror=cache.right[index, 0] != honest)
            if rng.random() < self.settings.covered:
                cover(rng, crop, 0.2, 0.8)
            if rng.random() < 0.06:
                eat_away(rng, crop, pose.mean(0), np.linalg.norm(pose - pose.mean(0), axis=1).max())
            examples.append({"crop": crop[None], "pose": pose, "right": honest, "hand": 1})
        return stacked(examples)

    def _decoy(self, rng: np.random.Generator, cache: FrameCache) -> dict[str, object]:
        index = int(rng.integers(len(cache)))
        depth, middle = cache.depth(index), cache.joints[index, 0, 0].astype(float)
        if rng.random() < self.settings.cut_off:
            depth = cut_off(rng, depth, rng.normal(middle, 0.035, (8, 3)))
        cube = Cube.around(middle, rng.normal(UP, 0.8), CROP_METRES * rng.uniform(0.9, 1.3))
        crop = cube.crop(depth, CROP_PIXELS)
        if rng.random() < 0.6:
            eat_away(rng, crop, np.zeros(2), 0)
        return {
            "crop": crop[None],
            "pose": np.zeros((len(self.layout.joints), 3)),
            "right": 0,
            "hand": 0,
        }

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        pose, log_error, side, _ = self.network.split(self.network.encoder(batch["crop"]))
        right = batch["right"]
        figures = pose_losses(pose, log_error, batch["pose"], right[:, None], self.layout)
        if self.settings.wrong_side:
            # Both sides weigh the same, so that the logit is evidence without a prior.
            weights = torch.where(right > 0, self.settings.wrong_side, 1 - self.settings.wrong_side)
            weights = weights * batch["hand"]
            confusion = binary_cross_entropy_with_logits(side, right, reduction="none")
            figures["loss"] = figures["loss"] + 0.3 * masked_mean(confusion, weights)
            figures["side"] = masked_mean((side > 0) == (right > 0), weights)
        if self._decoys:
            modesty = (DECOY_LOG_ERROR - log_error.mean(1)).relu().square()
            figures["loss"] = figures["loss"] + 0.05 * masked_mean(modesty, 1 - batch["hand"])
            figures["fooled"] = masked_mean(log_error.mean(1) < -2, 1 - batch["hand"])
        return figures


def pose_losses(
    pose: Tensor, log_error: Tensor, truth: Tensor, mask: Tensor, skeleton: Skeleton
) -> dict[str, Tensor]:
    """Distance of joints and of bones, and the likelihood of the errors that were announced."""
    miss = pose - truth
    parents, children = (list(ends) for ends in zip(*skeleton.bones, strict=True))
    error = distance(miss)
    bones = distance(miss[..., children, :] - miss[..., parents, :])
    surprise = log_error + error.detach() * torch.exp(-log_error)
    loss = 10 * masked_mean(error, mask) + 5 * masked_mean(bones, mask)
    return {
        "loss": loss + 0.1 * masked_mean(surprise, mask),
        "mm": masked_mean(error, mask) * MILLIMETRES,
    }


def distance(offsets: Tensor) -> Tensor:
    return (offsets.square().sum(-1) + 1e-6).sqrt()
