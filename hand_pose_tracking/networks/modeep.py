"""`modeep`: the paper's multi-resolution sliding-window network (3.2) and spatial model (3.3)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

from hand_pose_tracking.networks.layers import Network, exact

JOINTS = 9
BANKS = 3
STRIDE = 4
WINDOW = 9
"""Cells that a 64x64 window leaves after the convolution stages: 64, 30, 13, 9."""
CROP_PIXELS = 128
LCN_SIGMA, LMN_SIGMA = 2.5, 16.0


def blurred(image: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur, as two matrix products: far faster than a convolution that wide."""

    def matrix(size: int) -> Tensor:
        index = torch.arange(size, device=image.device, dtype=image.dtype)
        return (-((index[:, None] - index) ** 2) / (2 * sigma**2)).clamp(min=-30).softmax(1)

    return matrix(image.shape[-2]) @ image @ matrix(image.shape[-1]).T


def locally_normalised(image: Tensor, sigma: float, floor: float) -> Tensor:
    """LCN with a narrow Gaussian, LMN with a wide one. `floor` keeps noise from being blown up."""
    centred = image - blurred(image, sigma)
    return centred / (blurred(centred.square().mean(1, keepdim=True), sigma) + floor**2).sqrt()


class MoDeep(Network):
    """Gives maps (B, 9, 4, H/4, W/4) in the layout of `MoDeepFast`'s joints."""

    masks: Tensor

    def __init__(self, motion_channels: int = 1, features: int = 16, colour: bool = True) -> None:
        super().__init__()
        self.motion_channels, self.colour = motion_channels, colour
        self.banks = nn.ModuleList(
            nn.Sequential(
                *(
                    nn.Conv2d(3 * colour + motion_channels, features, 5, padding=2),
                    nn.MaxPool2d(2),
                    nn.ReLU(),
                ),
                *(nn.Conv2d(features, features, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
                *(nn.Conv2d(features, features, 5, padding=2), nn.ReLU()),
            )
            for _ in range(BANKS)
        )
        self.connected = nn.Sequential(
            *(nn.Conv2d(BANKS * features, 512, WINDOW), nn.ReLU()),
            *(nn.Conv2d(512, 256, 1), nn.ReLU()),
            nn.Conv2d(256, JOINTS, 1),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, a=0.5 if layer.out_channels > JOINTS else 30)
        self.register_buffer("masks", torch.ones(JOINTS, *[CROP_PIXELS // STRIDE] * 2))

    def pyramid(self, planes: Tensor) -> list[Tensor]:
        """Each bank's input: colour after LCN beside motion after LMN."""
        levels = [planes[:, :-1]]
        with exact(planes):
            while len(levels) < BANKS:
                levels.append(avg_pool2d(levels[-1], 2))
            kinds = [(slice(0, 3), LCN_SIGMA, 0.1)] * self.colour
            kinds += [(slice(3, None), LMN_SIGMA, 0.3)] * bool(self.motion_channels)
            return [
                torch.cat([locally_normalised(level[:, part], *how) for part, *how in kinds], 1)
                for level in levels
            ]

    def features(self, pyramid: list[Tensor]) -> Tensor:
        """The banks' outputs at one resolution, padded so that every cell has a whole window."""
        outputs = [bank(level) for bank, level in zip(self.banks, pyramid, strict=True)]
        outputs[1:] = [interpolate(x, scale_factor=2.0**n) for n, x in enumerate(outputs[1:], 1)]
        return nn.functional.pad(torch.cat(outputs, 1), [WINDOW // 2] * 4)

    def responses_at(self, features: Tensor, cells: Tensor) -> Tensor:
        """(B, N, 9) at cells (B, N, 2) only: the one-pass network's values, for less work."""
        batch, channels, height, width = features.shape
        span = torch.arange(WINDOW, device=cells.device)
        rows = torch.arange(batch, device=cells.device)[:, None] * height + cells[..., 1]
        index = (rows * width + cells[..., 0])[..., None, None] + span[:, None] * width + span
        x = features.permute(0, 2, 3, 1).reshape(-1, channels).index_select(0, index.flatten())
        x = x.reshape(batch, cells.shape[1], -1)
        for layer in self.connected:
            if isinstance(layer, nn.Conv2d):
                x = nn.functional.linear(x, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias)
            else:
                x = layer(x)
        return x.float()

    def learn_masks(self, cells: Tensor) -> None:
        """The spatial model, from the training set's joints (N, 9, 2) in cells of their crops."""
        self.masks.zero_()
        for mask, points in zip(self.masks, cells.round().unbind(1), strict=True):
            x, y = points[((points >= 0) & (points < len(mask))).all(1)].long().T
            mask[y, x] = 1
        wide = blurred(self.masks, 2.0)
        self.masks.copy_(wide / wide.amax((1, 2), keepdim=True).clamp(min=1e-6))

    def example(self) -> dict[str, Tensor]:
        return {"planes": torch.rand(2, 4 + self.motion_channels, CROP_PIXELS, CROP_PIXELS)}

    def forward(self, planes: Tensor) -> tuple[Tensor]:
        energy = self.connected(self.features(self.pyramid(planes))).float() * self.masks
        no_offset = torch.zeros_like(energy)
        return (torch.stack([30 * energy, no_offset, no_offset, 12 * energy - 1.5], 2),)
