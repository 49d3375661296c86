"""Trains a hand CNN on single frames."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.datasets.sampling import Sampler
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.hands.crop import CROP_METRES, CROP_PIXELS, Cube
from hand_pose_tracking.training.hand_data import (
    PoseTask,
    cover,
    cut_off,
    eat_away,
    hard_negative,
    hidden,
    right_handed,
    truncated,
)
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.simulated_keypoints import simulated_keypoints
from hand_pose_tracking.training.task import Batch, masked_mean, stacked
from hand_pose_tracking.training.warp import warped

MILLIMETRES = CROP_METRES / 2 * 1000
NEGATIVE_SHARE, HIDDEN_SHARE = 0.17, 0.02
WITH_COLOUR, STRAY_COLOUR = 0.4, 0.12
"""The shares of hands, and of other things, that come with keypoints."""
DEPTH_ALONE_TO = 1.7
"""Metres. Farther hands always come with keypoints."""
LEGIBLE = 0.22
"""The mean error, in cube coordinates, up to which a hand must be found."""
SEEN, UNSEEN = 0.5, 0.25
"""Shares of a hand's joints in the image, from which it must be found and up to which not."""


@dataclass(frozen=True)
class Settings:
    wrong_side: float = 0.0
    """The share of crops that show a left hand, from which the network learns to tell sides."""
    negatives: Source | None = None
    """Things that are no hand, from which a network with the option `presence` learns it."""
    cut_off: float = 0.3
    truncated: float = 0.08
    covered: float = 0.04
    warp: float = 0.0
    """How strongly crops are bent. With 0 they are not turned or enlarged either."""


class StillsTask(PoseTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(Settings, recipe.task, "task")
        super().__init__(recipe)
        source = self.settings.negatives if self.network.tells_presence else None
        self._negatives = Sampler(source) if source else None
        self.preprocessing |= {"side": bool(self.settings.wrong_side), "presence": bool(source)}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        others = self._negatives.frames(rng, int(size * NEGATIVE_SHARE)) if self._negatives else []
        frames = self.data[validation].frames(rng, size - len(others))
        hands = [self._hand(rng, frame) for frame in frames]
        # A thing's keypoints are those of some hand, as when colour is late or shows a poster.
        things = [
            hand | self._thing(rng, frame) for hand, frame in zip(hands, others, strict=False)
        ]
        return stacked(hands + things)

    def _hand(self, rng: np.random.Generator, frame: LabelledFrame) -> dict[str, object]:
        depth, joints, shown = frame.depth, frame.joints[0], 1.0
        # The finder is mostly close, and now and then well off.
        (centre, up), doubt = self.aim(frame), rng.lognormal(0, 0.5)
        centre = centre + doubt * rng.normal(0, (0.007, 0.007, 0.009))
        cube = Cube.around(
            centre, rng.normal(up, 0.2 * doubt), CROP_METRES * rng.uniform(0.94, 1.06)
        )
        if self._negatives and rng.random() < HIDDEN_SHARE:
            depth, shown = hidden(rng, depth, joints), 0
        elif rng.random() < self.settings.truncated:
            depth, shown = truncated(rng, depth, joints)
        elif rng.random() < self.settings.cut_off:
            depth = cut_off(rng, depth, joints)
        crop, pose = right_handed(cube, depth, joints, mirror=not frame.right[0])
        if rng.random() < self.settings.covered:
            cover(rng, crop, 0.2, 0.6)
        if rng.random() < 0.1:
            eat_away(rng, crop, pose.mean(0), np.linalg.norm(pose - pose.mean(0), axis=1).max())
        example = {"crop": crop[None].astype(np.float16), "pose": pose, "hand": shown > UNSEEN}
        if self.network.takes_keypoints:
            example["keypoints"] = simulated_keypoints(rng, pose[None])[0]
            example["colour"] = 1 if centre[2] > DEPTH_ALONE_TO and shown else WITH_COLOUR
        return example | {"certain": not UNSEEN < shown < SEEN}

    def _thing(self, rng: np.random.Generator, frame: LabelledFrame) -> dict[str, object]:
        depth, centre, up = hard_negative(rng, self.locator, frame.depth, frame.joints[0, 0])
        cube = Cube.around(centre, rng.normal(up, 0.2), CROP_METRES * rng.uniform(0.9, 1.15))
        crop = cube.crop(depth, CROP_PIXELS)
        if rng.random() < 0.2:
            eat_away(rng, crop, np.zeros(2), 0)
        return {
            "crop": crop[None].astype(np.float16),
            "hand": 0,
            "certain": 1,
            "colour": STRAY_COLOUR,
        }

    def _varied(self, batch: Batch) -> tuple[Batch, Tensor]:
        """The encoder's inputs, some mirrored and some without colour; and which are as made."""
        crop = batch["crop"].float()
        chance = torch.rand(2, len(crop), 1, 1, device=crop.device)
        mirrored = chance[0] < self.settings.wrong_side
        inputs = {"crop": torch.where(mirrored[..., None], crop.flip(3), crop)}
        if self.network.takes_keypoints:
            keypoints = batch["keypoints"] * (chance[1] < batch["colour"][:, None, None])
            across = torch.where(mirrored, -keypoints[..., :1], keypoints[..., :1])
            inputs["keypoints"] = torch.cat([across, keypoints[..., 1:]], 2)
        return inputs, 1 - mirrored.flatten().float()

    def inputs(self, rng: np.random.Generator, size: int) -> Batch:
        return self._varied(self.batch(rng, size, validation=False))[0]

    def _warped(self, batch: Batch) -> Batch:
        pose, keypoints = batch["pose"], batch.get("keypoints")
        points = pose if keypoints is None else torch.cat([pose, keypoints[..., :3]], 1)
        crop, points = warped(batch["crop"].float(), points, self.settings.warp, CROP_PIXELS)
        changed = {"crop": crop, "pose": points[:, : pose.shape[1]]}
        if keypoints is not None:
            flat, deep = points[:, pose.shape[1] :].split(2, 2)
            deep = deep - deep.mean(1, keepdim=True)
            changed["keypoints"] = torch.cat([flat, deep, keypoints[..., 3:]], 2)
        return batch | changed

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        if self.settings.warp and self.network.training:
            batch = self._warped(batch)
        (inputs, right), hand = self._varied(batch), batch["hand"]
        encoding = self.network.encoder(*inputs.values())
        pose, log_error, side, _ = self.network.split(encoding)
        figures = pose_losses(pose, log_error, batch["pose"], (right * hand)[:, None], self.layout)
        errors = distance(pose - batch["pose"]).mean(1).detach()
        if self.network.takes_keypoints:
            alone = right * hand * (inputs["keypoints"][:, 0, 3] == 0)
            figures["depth_mm"] = masked_mean(errors, alone) * MILLIMETRES
        if share := self.settings.wrong_side:
            # Both sides weigh the same, so that the logit is evidence without a prior.
            weights = torch.where(right > 0, share, 1 - share) * hand
            confusion = binary_cross_entropy_with_logits(side, right, reduction="none")
            figures["loss"] = figures["loss"] + 0.6 * masked_mean(confusion, weights)
            figures["side"] = masked_mean((side > 0) == (right > 0), weights)
        if self._negatives:
            # A hand that cannot be read would teach that any lump is one.
            legible = torch.where(right > 0, (LEGIBLE - errors) * 12, 0.3).clamp(0.03, 1)
            presence, weights = (
                encoding[:, -1],
                batch["certain"] * torch.where(hand > 0, legible, 4),
            )
            confusion = binary_cross_entropy_with_logits(presence, hand, reduction="none")
            figures["loss"] = figures["loss"] + 0.8 * masked_mean(confusion, weights)
            figures["missed"] = masked_mean(presence < 0, hand)
            figures["false"] = masked_mean(presence > 0, 1 - hand)
        return figures


def pose_losses(
    pose: Tensor, log_error: Tensor, truth: Tensor, mask: Tensor, skeleton: Skeleton
) -> dict[str, Tensor]:
    """Distance of joints and of bones, and the likelihood of the errors that were announced."""
    miss = pose - truth
    error = distance(miss)
    # Slices, since a list of indices would make a GPU wait.
    bones = distance(
        torch.stack([miss[..., b, :] - miss[..., a, :] for a, b in skeleton.bones], -2)
    )
    nll = log_error + error.detach() * torch.exp(-log_error)
    # Hands that can only be guessed must not drown out the millimetres of those in clear view.
    weight = mask * 2 / (1 + 12 * error.detach().mean(-1, keepdim=True))
    loss = (10 * (error * weight).sum() + 5 * (bones * weight).sum()) / mask.expand_as(
        error
    ).sum().clamp(min=1)
    return {
        "loss": loss + 0.1 * masked_mean(nll, mask),
        "mm": masked_mean(error, mask) * MILLIMETRES,
    }


def distance(offsets: Tensor) -> Tensor:
    return (offsets.square().sum(-1) + 1e-6).sqrt()
