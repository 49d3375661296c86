"""What the colour networks' tasks share: their pictures, and how light and lenses vary."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from hand_pose_tracking.core.picture import LabelledPicture
from hand_pose_tracking.datasets.hand_photos import HandPhotos
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.synthetic.shading import patch
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task


class ColourTask(Task):
    def __init__(self, recipe: Recipe) -> None:
        self.options = recipe.options
        self.network = build(recipe.network, self.options)
        sources = {False: recipe.data, True: recipe.validation}
        self.photos = {key: HandPhotos(source) for key, source in sources.items() if source}
        self.backgrounds, self.examples = self.photos[False].backgrounds, self.photos[False].count

    def moved(
        self,
        rng: np.random.Generator,
        picture: LabelledPicture,
        middle: np.ndarray,
        turn: float,
        scale: float,
        size: tuple[int, int],
    ) -> LabelledPicture:
        """A view of the picture around `middle`. What lies beyond it is black or a background."""
        move = cv2.getRotationMatrix2D(middle.tolist(), np.degrees(turn), scale)
        move[:, 2] += (np.array(size) - 1) / 2 - middle
        rgb = patch(rng, self.backgrounds, size) * np.uint8(rng.random() < 0.6)
        source = cv2.GaussianBlur(picture.rgb, (0, 0), 0.4 / scale) if scale < 0.7 else picture.rgb
        cv2.warpAffine(source, move, size, rgb, borderMode=cv2.BORDER_TRANSPARENT)
        flat = picture.joints[..., :2] @ move[:, :2].T + move[:, 2]
        joints = np.concatenate([flat, picture.joints[..., 2:] * scale], 2)
        return replace(picture, rgb=rgb, joints=joints)


def relit(images: Tensor) -> Tensor:
    """(B, 3, H, W) from 0 to 255, through other cameras: some dark, burnt out, soft or noisy."""

    def normal(deviation: float, channels: int = 1) -> Tensor:
        return deviation * torch.randn(len(images), channels, 1, 1, device=images.device)

    def uniform() -> Tensor:
        return torch.rand(len(images), 1, 1, 1, device=images.device)

    images = images / 255
    grey = images.mean(1, keepdim=True)
    images = torch.lerp(grey, images, (1 + normal(0.3)).clamp(min=0)).clamp(min=1e-3)
    chance = uniform()
    extreme = (chance < 0.14) * (0.4 + uniform()) - (chance > 0.88) * (0.6 + 1.4 * uniform())
    images = images ** normal(0.22).exp() * (normal(0.25) + normal(0.09, 3) + extreme).exp()
    images = torch.lerp(images, avg_pool2d(images, 3, 1, 1, count_include_pad=False), uniform())
    return 255 * (images + torch.randn_like(images) * 0.025 * uniform() ** 2).clamp(0, 1)
