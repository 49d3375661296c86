"""`hand_color_detector`: proposes hands in a whole colour image."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hand_pose_tracking.networks.layers import Network, conv


class Leak(nn.PReLU):
    """A PReLU that is exported as convolutions, which ONNX Runtime runs three times as fast."""

    def forward(self, input: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return super().forward(input)
        slopes, count = self.weight.reshape(-1, 1, 1, 1), self.num_parameters
        leaked = functional.conv2d(input, slopes, groups=count)
        return leaked + functional.conv2d(input.relu(), 1 - slopes, groups=count)


class BlazeBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(inputs, inputs, 5, stride, 2, groups=inputs)
        self.pointwise, self.leak = nn.Conv2d(inputs, outputs, 1), Leak(outputs)
        self.stride, self.added = stride, outputs - inputs

    def forward(self, x: Tensor) -> Tensor:
        shortcut = x
        if self.stride > 1:
            shortcut = functional.pad(functional.max_pool2d(x, 2), (0, 0, 0, 0, 0, self.added))
        return self.leak(self.pointwise(self.depthwise(x)) + shortcut)


def _stage(first: list[nn.Module], width: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(*first, *(BlazeBlock(width, width) for _ in range(blocks)))


class ColourDetector(Network):
    """The trunk is shaped so that MediaPipe's lite palm network can be its start.

    Gives maps (B, 6, H/8, W/8): the logit of a hand's centre, the offset to it in cells, the
    direction of the fingers, and the log of the hand's scale, in cells to ten centimetres.
    """

    slow_learners = {"trunk": 0.04}  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        to_8 = nn.Sequential(
            _stage([nn.Conv2d(3, 32, 5, 2, 2), Leak(32)], 32, 3),
            _stage([BlazeBlock(32, 64, 2)], 64, 3),
            _stage([BlazeBlock(64, 128, 2)], 128, 3),
        )
        parts = {
            "to_8": to_8,
            "to_16": _stage([BlazeBlock(128, 256, 2)], 256, 3),
            "to_32": _stage([BlazeBlock(256, 256, 2)], 256, 3),
            "from_32": nn.Sequential(nn.Conv2d(256, 256, 1), Leak(256)),
            "up_16": _stage([], 256, 2),
            "from_16": nn.Sequential(nn.Conv2d(256, 128, 1), Leak(128)),
            "up_8": _stage([], 128, 2),
        }
        self.trunk = nn.ModuleDict(parts)
        self.coarse, self.fine = conv(256, 32, 1), conv(128, 32, 1)
        self.maps = nn.Sequential(conv(64, 32), nn.Conv2d(32, 6, 1))
        self.get_parameter("maps.1.bias").data[0] = -4  # hands are rare

    def example(self) -> dict[str, Tensor]:
        return {"image": 255 * torch.rand(2, 160, 224, 3).permute(0, 3, 1, 2).contiguous()}

    def forward(self, image: Tensor) -> tuple[Tensor]:
        trunk = self.trunk
        at_8 = trunk["to_8"](image / 255)
        at_16 = trunk["to_16"](at_8)
        at_16 = trunk["up_16"](at_16 + trunk["from_32"](_doubled(trunk["to_32"](at_16))))
        at_8 = trunk["up_8"](at_8 + trunk["from_16"](_doubled(at_16)))
        return (self.maps(torch.cat([_doubled(self.coarse(at_16)), self.fine(at_8)], 1)).float(),)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="bilinear")
