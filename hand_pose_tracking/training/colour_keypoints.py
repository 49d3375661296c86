"""Trains `hand_keypoints` on photographs and rendered hands."""

from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, binary_cross_entropy_with_logits, grid_sample

from hand_pose_tracking.core.picture import LabelledPicture
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.anatomy import heading
from hand_pose_tracking.hands.crop import CROP_METRES
from hand_pose_tracking.hands.detect.keypoints import hand_scale
from hand_pose_tracking.synthetic.pictures import pictures
from hand_pose_tracking.synthetic.shading import patch
from hand_pose_tracking.training.colour_data import ColourTask, relit
from hand_pose_tracking.training.hand_stills import MILLIMETRES, distance
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

MARGIN = 1.25
"""An example is so much wider than the crop, which is cut from it anew at every step."""
RENDERED, NEGATIVE = 0.52, 0.12
"""Shares of a batch. The rest are photographed hands."""
SEEN, UNSEEN = 0.45, 0.12


def _empty(rgb: np.ndarray) -> LabelledPicture:
    return LabelledPicture(rgb, np.zeros((1, 21, 3)), np.zeros(1), np.zeros(1), exact=False)


class KeypointsTask(ColourTask):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._size = self.network.example()["crop"].shape[1]
        self._side, self._metres = int(MARGIN * self._size), MARGIN * CROP_METRES
        self.preprocessing = {"crop_pixels": self._size, "crop_metres": CROP_METRES}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        photos, square = self.photos[validation], (self._side, self._side)
        stream = pictures(int(rng.integers(2**62)), self.backgrounds, square, self._metres)
        chosen = list(islice(stream, int(RENDERED * size)))
        for _ in range(int(NEGATIVE * size)):
            chosen.append(self._no_hand(rng, photos.any(rng, "whole")))
        while len(chosen) < size:
            chosen.append(self._upright(rng, photos.any(rng, "close_up")))
        return stacked([self._example(rng, picture) for picture in chosen])

    def _upright(self, rng: np.random.Generator, photo: LabelledPicture) -> LabelledPicture:
        joints = photo.joints[0]
        x, y, _ = rng.normal(heading(joints, MEDIAPIPE), 0.1)
        scale, middle = self._side / self._metres / hand_scale(joints), joints[:, :2].mean(0)
        photo = self.moved(rng, photo, middle, np.arctan2(x, -y), scale, (self._side,) * 2)
        if rng.random() < 0.35:  # something in the hand, or before it
            box = (rng.normal(0.5, 0.15, 2), rng.uniform((0.04, 0.1), (0.24, 0.6)))
            shape = (*(tuple(each * self._side) for each in box), rng.uniform(0, 180))
            mask = np.zeros(photo.rgb.shape[:2], np.uint8)
            cv2.fillConvexPoly(mask, cv2.boxPoints(shape).astype(np.int32), 1)  # type: ignore[arg-type]
            pattern, share = patch(rng, self.backgrounds, (self._side, self._side)), rng.random()
            cover = share * pattern + (1 - share) * rng.uniform(0, 255, 3)
            np.copyto(photo.rgb, cover.astype(np.uint8), where=mask[..., None] > 0)
        return photo

    def _no_hand(self, rng: np.random.Generator, photo: LabelledPicture) -> LabelledPicture:
        """Faces, arms, clothes and rooms."""
        middles, per_metre = photo.joints[..., :2].mean(1), hand_scale(photo.joints[0])
        middle, square = rng.normal(middles[0], 0.3 * per_metre), (self._side, self._side)
        middle = middle.clip(0, photo.rgb.shape[1::-1])
        if rng.random() < 0.25 or np.hypot(*(middles - middle).T).min() < 0.19 * per_metre:
            rgb = patch(rng, self.backgrounds, square)
        else:
            scale = self._side / self._metres / per_metre * rng.lognormal(0, 0.3)
            rgb = self.moved(rng, photo, middle, rng.uniform(0, 7), scale, square).rgb
        return _empty(rgb)

    def _example(self, rng: np.random.Generator, picture: LabelledPicture) -> dict[str, object]:
        if not len(picture.joints):
            picture = _empty(picture.rgb)
        rgb, shown = picture.rgb, picture.exposure[0]
        if rng.random() < 0.3:  # far away
            side = int(self._side * rng.uniform(0.2, 0.6))
            small = cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA)
            rgb = cv2.resize(small, rgb.shape[:2])
        if rng.random() < 0.1:  # at the image's edge
            np.rot90(rgb, int(rng.integers(4)))[: int(self._side * rng.uniform(0.2, 0.45))] = 0
        middle = (self._side - 1) / 2
        return {
            "picture": rgb,
            "joints": (picture.joints[0] - (middle, middle, 0)) * (2 / self._size),
            "right": picture.right[0],
            "hand": shown > SEEN,
            "certain": not UNSEEN < shown <= SEEN,
            "exact": picture.exact,
        }

    def _cut(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Crops as a tracker would aim them, half of them mirrored; their joints and sides."""
        joints = batch["joints"]
        normal, chance = (
            draw(4, len(joints), device=joints.device) for draw in (torch.randn, torch.rand)
        )
        doubt, mirror = 0.6 + 1.6 * chance[0] ** 3, torch.where(chance[1] < 0.5, -1.0, 1.0)
        turn = normal[0] * doubt * torch.where(chance[2] < 0.06, 1.5, 0.22)
        scale, shift = (0.1 * doubt * normal[1]).exp(), (0.09 * doubt * normal[2:]).T
        axes = torch.stack([turn.cos() * mirror, -turn.sin(), turn.sin() * mirror, turn.cos()], 1)
        axes, scale = axes.reshape(-1, 2, 2), scale[:, None, None]
        move = torch.cat([axes * scale, shift[..., None]], 2) / MARGIN
        grid = affine_grid(move, [len(joints), 3, self._size, self._size], align_corners=False)
        pixels = batch["picture"].permute(0, 3, 1, 2).float()
        crops = relit(grid_sample(pixels, grid, padding_mode="border", align_corners=False))
        joints = torch.cat([(joints[..., :2] - shift[:, None]) @ axes, joints[..., 2:]], 2) / scale
        right = torch.where(mirror < 0, 1 - batch["right"], batch["right"])
        return crops.permute(0, 2, 3, 1).contiguous(), joints, right

    def inputs(self, rng: np.random.Generator, size: int) -> Batch:
        return {"crop": self._cut(self.batch(rng, size, validation=False))[0]}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch["joints"].device.type, enabled=False):
            crops, truth, right = self._cut(batch)
        (keypoints, logits), hand, exact = self.network(crops), batch["hand"], batch["exact"]
        miss, expected = keypoints[..., :3] - truth, keypoints[..., 3]
        flat = distance(miss[..., :2])
        # A teacher's depths are rough.
        deep = miss[..., 2].abs() * (0.3 + 0.5 * exact[:, None])
        nll = expected.log() + flat.detach() / expected
        presence = binary_cross_entropy_with_logits(logits[:, 0], hand, reduction="none")
        side = binary_cross_entropy_with_logits(logits[:, 1], right, reduction="none")
        sided = hand * (right != 0.5)
        loss = masked_mean(10 * (flat + deep) + 0.1 * nll, hand[:, None])
        return {
            "loss": loss + masked_mean(presence, batch["certain"]) + 0.7 * masked_mean(side, sided),
            "photo_mm": masked_mean(flat.mean(1), hand * (1 - exact)) * MILLIMETRES,
            "rendered_mm": masked_mean(flat.mean(1), hand * exact) * MILLIMETRES,
            "presence": masked_mean((logits[:, 0] > 0) == (hand > 0), batch["certain"]),
            "side": masked_mean((logits[:, 1] > 0) == (right > 0), sided),
        }
