"""`hand_keypoints`: a hand's joints in a colour crop, with its presence and side."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.layers import Network, conv, doubled, exact
from hand_pose_tracking.networks.votes import cell_centres, tally

JOINTS = 21
# The widths of the expansion and of the output, the kernel and the stride.
TO_16 = [(64, 16, 3, 2), (96, 16, 3, 1), (96, 24, 5, 2), (144, 24, 5, 1), (144, 48, 3, 2)]
TO_16 += [*[(288, 48, 3, 1)] * 2, (288, 64, 5, 1), *[(384, 64, 5, 1)] * 2]
TO_32 = [(384, 112, 5, 2), *[(672, 112, 5, 1)] * 3]


def _expansion(first: nn.Conv2d, kernel: int, stride: int) -> list[nn.Module]:
    wide = first.out_channels
    depthwise = nn.Conv2d(wide, wide, kernel, stride, kernel // 2, groups=wide)
    return [first, nn.ReLU6(inplace=True), depthwise, nn.ReLU6(inplace=True)]


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, wide: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        expansion = _expansion(nn.Conv2d(inputs, wide, 1), kernel, stride)
        self.layers = nn.Sequential(*expansion, nn.Conv2d(wide, outputs, 1))
        self.residual, self.shortcut = (
            inputs == outputs,
            nn.MaxPool2d(2) if stride > 1 else nn.Identity(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x) + self.shortcut(x) if self.residual else self.layers(x)


def _blocks(inputs: int, table: list[tuple[int, int, int, int]]) -> list[nn.Module]:
    widths = [inputs, *(row[1] for row in table)]
    return [InvertedResidual(width, *row) for width, row in zip(widths, table, strict=False)]


class HandKeypoints(Network):
    """The trunk is a MobileNetV2, shaped so that MediaPipe's lite hand network can be its start.

    Gives (B, 21, 4): x, y and z from -1 to 1 across the crop, with z about the joints' mean, and
    the expected error. Then (B, 2): the logits of a hand, and of its being a right one.
    """

    cells: Tensor
    float_from = "votes"
    slow_learners = {"trunk.0": 0.04, "trunk.1": 0.12}  # noqa: RUF012

    def __init__(self, size: int = 160) -> None:
        super().__init__()
        self.size = size
        stem = [*_expansion(nn.Conv2d(3, 24, 3, 2, 1), 3, 1), nn.Conv2d(24, 16, 1)]
        self.trunk = nn.ModuleList(
            [
                nn.Sequential(*stem, *_blocks(16, TO_16)),
                nn.Sequential(*_blocks(64, TO_32), *_expansion(nn.Conv2d(112, 672, 1), 3, 1)),
            ]
        )
        self.from_32 = conv(672, 160, 1)
        self.up = nn.Sequential(conv(224, 80, 1), conv(80, 128))
        self.votes = nn.Conv2d(128, 5 * JOINTS + 2, 1)
        self.register_buffer("cells", cell_centres(size // 16))

    def example(self) -> dict[str, Tensor]:
        return {"crop": 255 * torch.rand(2, self.size, self.size, 3)}

    def forward(self, crop: Tensor) -> tuple[Tensor, Tensor]:
        at_16 = self.trunk[0](crop.permute(0, 3, 1, 2) / 255)
        at_32 = self.from_32(self.trunk[1](at_16))
        votes = self.votes(self.up(torch.cat([at_16, doubled(at_32)], 1)))
        with exact(crop):
            votes = votes.float().flatten(2)
            joints, log_error = tally(votes[:, 2:].unflatten(1, (JOINTS, 5)), self.cells)
            return torch.cat([joints, log_error.exp()[..., None]], 2), 4 * votes[:, :2].mean(2)
