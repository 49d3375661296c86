"""Trains `hand_color_detector` on photographs and rendered scenes."""

from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hand_pose_tracking.core.picture import LabelledPicture
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.detect.colour_search import STRIDE
from hand_pose_tracking.hands.detect.keypoints import hand_scale
from hand_pose_tracking.synthetic.pictures import pictures
from hand_pose_tracking.training.colour_data import ColourTask, relit
from hand_pose_tracking.training.colour_keypoints import SEEN, UNSEEN
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

RENDERED = 0.45
UNLABELLED_WEIGHT = 0.4
"""Of a photograph's background, where the teacher may have missed a hand."""


class ColourDetectorTask(ColourTask):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        height, width = self.network.example()["image"].shape[2:]
        self._size, self.preprocessing = (width, height), {"width": width, "height": height}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        stream = pictures(int(rng.integers(2**62)), self.backgrounds, self._size)
        chosen = list(islice(stream, int(RENDERED * size)))
        while len(chosen) < size:
            photo = self.photos[validation].any(rng, "whole" if rng.random() < 0.75 else "close_up")
            per_metre = np.exp(rng.uniform(np.log(70), np.log(600)))
            scale = per_metre / hand_scale(photo.joints[0])
            middle = photo.joints[0, :, :2].mean(0) + rng.uniform(-0.5, 0.5, 2) * self._size / scale
            turn = rng.normal(0, rng.choice([0.15, 3]))
            chosen.append(self.moved(rng, photo, middle, turn, scale, self._size))
        return stacked([self._example(picture) for picture in chosen])

    def _example(self, picture: LabelledPicture) -> dict[str, object]:
        rows, columns = np.indices(np.array(self._size[::-1]) // STRIDE)
        maps = np.zeros((6, *rows.shape))
        weight = np.full(rows.shape, 1 if picture.exact else UNLABELLED_WEIGHT, float)
        for joints, shown in zip(picture.joints, picture.exposure, strict=True):
            if shown > UNSEEN:
                x, y = (joints[:, :2].mean(0) + 0.5) / STRIDE - 0.5
                cells = 0.1 * hand_scale(joints) / STRIDE
                squares = (x - columns) ** 2 + (y - rows) ** 2
                heat = np.minimum(1.5 * np.exp(-squares / (0.7 + 0.12 * cells**2)), 1)
                direction = heading(joints, MEDIAPIPE)[:2]
                own = np.broadcast_arrays(heat, x - columns, y - rows, *direction, np.log(cells))
                maps = np.where(heat > maps[0], own, maps)
                weight[heat > 0.05] = shown > SEEN
        return {"picture": picture.rgb, "maps": maps, "weight": weight}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        images, truth = relit(batch["picture"].permute(0, 3, 1, 2).float()), batch["maps"]
        # The first half is mirrored.
        half, odd = len(images) // 2, truth.new_tensor([1, -1, 1, -1, 1, 1])[:, None, None]
        images = torch.cat([images[:half].flip(3), images[half:]])
        (maps,) = self.network(images.contiguous(memory_format=torch.channels_last))
        maps = torch.cat([maps[:half].flip(3) * odd, maps[half:]])
        logits, heat, weight = maps[:, 0], truth[:, 0], batch["weight"]
        confusion = binary_cross_entropy_with_logits(logits, heat, reduction="none")
        focus = (logits.sigmoid() - heat).abs() + 0.05
        misses = (maps - truth)[:, 1:].abs() / (
            1 + truth[:, 5:].exp() * odd.new_tensor([0.3, 0.3, 0, 0, 0])[:, None, None]
        )
        # Every hand counts the same, whatever its size.
        near = heat * weight * (heat > 0.3) / (1 + 0.2 * (2 * truth[:, 5]).exp())
        best = heat.flatten(1).gather(1, logits.flatten(1).argmax(1, keepdim=True))[:, 0]
        return {
            "loss": 150 * (confusion * focus * weight).mean() + masked_mean(misses.sum(1), near),
            "found": masked_mean(best > 0.2, (heat * weight).amax((1, 2)) > 0.8),
            "turn": masked_mean(misses[:, 2:4].sum(1), near),
        }
