"""Trains `modeep`: mean squared error against Gaussians of one cell's deviation."""

import numpy as np
import torch
from torch import Tensor

from hand_pose_tracking.body.crop import moved
from hand_pose_tracking.core.skeleton import OTHER_SIDE
from hand_pose_tracking.networks.modeep import CROP_PIXELS, STRIDE, MoDeep
from hand_pose_tracking.training.body_crops import CropTask
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

CELLS = CROP_PIXELS // STRIDE
NEAR_EACH_JOINT, ELSEWHERE = 3, 61
"""Windows trained on in each crop. All 1,024 would cost ten times as much."""


class MoDeepTask(CropTask):
    network: MoDeep

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, CROP_PIXELS)

    def prepare(self, device: torch.device) -> None:
        joints = [
            moved(person.torso.to_crop(CROP_PIXELS, mirror=mirror), person.joints[order])
            for person in self.sets[0]
            for mirror, order in ((False, slice(None)), (True, OTHER_SIDE))
        ]
        self.network.learn_masks(
            torch.tensor((np.array(joints) + 0.5) / STRIDE - 0.5, device=device)
        )

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        examples = []
        for _ in range(size):
            person = self.someone(rng, validation=validation)
            planes, joints, shown = self.crop(rng, person, validation=validation)
            places = np.where(
                shown[:, None], (joints + 0.5) / STRIDE - 0.5, rng.uniform(0, CELLS, (9, 2))
            )
            near = rng.normal(places, 1.3, (NEAR_EACH_JOINT, 9, 2)).reshape(-1, 2)
            elsewhere = rng.normal((0.5, 0.6), (0.18, 0.17), (ELSEWHERE, 2)) * CELLS
            cells = np.rint(np.concatenate([near, elsewhere])) % CELLS
            target = np.exp(-((cells[:, None] - places) ** 2).sum(2) / 2) * shown
            labelled = np.isfinite(joints[None, :, 0])
            examples.append(
                {"planes": planes, "cells": cells, "target": target, "labelled": labelled}
            )
        return stacked(examples)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        features = self.network.features(self.network.pyramid(batch["planes"]))
        responses = self.network.responses_at(features, batch["cells"].long())
        return {
            "loss": 100 * masked_mean((responses - batch["target"]).square(), batch["labelled"])
        }
