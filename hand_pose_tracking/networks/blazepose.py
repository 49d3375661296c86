"""The encoder of BlazePose (Bazarevsky et al. 2020), as in MediaPipe's `pose_landmark_full`."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.networks.trunk import Trunk

# For the strides 4 to 32, each block's inputs, expanded channels, outputs, kernel and stride.
STAGES = (
    ((16, 64, 24, 3, 2), (24, 144, 24, 3, 1)),
    ((24, 144, 32, 5, 2), (32, 192, 32, 5, 1)),
    (
        (32, 192, 64, 3, 2),
        *[(64, 384, 64, 3, 1)] * 2,
        (64, 384, 88, 5, 1),
        *[(88, 528, 88, 5, 1)] * 2,
    ),
    ((88, 528, 144, 5, 2), *[(144, 864, 144, 5, 1)] * 3),
)
SIDE_BRANCHES = (4, 5, 12, 13, 20, 21, 40, 41)
"""Among the published layers, those that lead to its decoder."""
KERNEL_RMS = 0.15
"""A batch norm undoes a kernel's scale. With one scale for all, they learn at one pace."""


def _layer(inputs: int, outputs: int, kernel: int, stride: int, groups: int = 1) -> list[nn.Module]:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU6(inplace=True)]


def _separable(inputs: int, outputs: int, kernel: int, stride: int) -> list[nn.Module]:
    return [*_layer(inputs, inputs, kernel, stride, inputs), *_layer(inputs, outputs, 1, 1)[:2]]


class InvertedResidual(nn.Sequential):
    def __init__(self, inputs: int, wide: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__(*_layer(inputs, wide, 1, 1), *_separable(wide, outputs, kernel, stride))
        self.residual = inputs == outputs

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) + input if self.residual else super().forward(input)


class BlazePose(Trunk):
    widths = (32, 88, 144)

    def __init__(self) -> None:
        super().__init__()
        # Published with 3 and 24 channels. With idle ones, ONNX Runtime has much faster kernels.
        self.stem = nn.Sequential(*_layer(4, 32, 3, 2), *_separable(32, 16, 3, 1))
        self.blocks = nn.Sequential(
            *(nn.Sequential(*(InvertedResidual(*block) for block in stage)) for stage in STAGES)
        )
        self.fix(self.stem, self.blocks[0])

    def early(self, image: Tensor) -> Tensor:
        return self.blocks[:2](self.stem(pad(image, (0, 0, 0, 0, 0, 1))))

    @torch.no_grad()
    def start_from(self, path: Path, images: Tensor, mean: Tensor, spread: float) -> None:
        """Takes the published kernels, and sets the batch norms that were folded into them.

        `images` are typical inputs: colours from 0 to 1, less `mean` and over `spread`.
        """
        from hand_pose_tracking.networks.tflite import TfliteGraph

        published = enumerate(TfliteGraph(path).layers)
        given: list[Any] = [layer for n, layer in published if n not in SIDE_BRANCHES]
        layers = [each for each in self.modules() if isinstance(each, nn.Conv2d)]
        norms = [each for each in self.modules() if isinstance(each, nn.BatchNorm2d)]
        shapes = [[each.weight.shape for each in both[3 : len(layers)]] for both in (given, layers)]
        if shapes[0] != shapes[1]:
            raise InputError(f"{path} is not MediaPipe's pose_landmark_full.tflite.")
        first = given[0]
        first.bias += first.weight.sum((2, 3)) @ mean
        first.weight *= spread
        hooks = []
        for layer, norm, source in zip(layers, norms, given, strict=False):
            weight, bias = torch.zeros_like(layer.weight), torch.zeros_like(norm.bias)
            outputs, inputs = source.weight.shape[:2]
            weight[:outputs, :inputs], bias[:outputs] = source.weight, source.bias
            scale = weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6) / KERNEL_RMS
            layer.weight.copy_(weight / scale[:, None, None, None])
            hooks.append(norm.register_forward_pre_hook(partial(_unfold, scale, bias)))
        self.eval().blocks[2:](self.early(images))
        for hook in hooks:
            hook.remove()


def _unfold(scale: Tensor, bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    """Makes `norm` multiply by `scale` and add `bias`, for inputs like these."""
    norm.running_var, norm.running_mean = variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
    norm.weight.copy_(scale * (variance + norm.eps).sqrt())
    norm.bias.copy_(scale * mean + bias)
