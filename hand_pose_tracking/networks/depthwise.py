"""A depthwise convolution with fixed kernels, whose backward pass is quick on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d


class FixedDepthwise(nn.Conv2d):
    """In torch's own backward pass, these layers take most of a MobileNet's training time."""

    def __init__(self, channels: int, kernel: int, stride: int) -> None:
        super().__init__(
            channels, channels, kernel, stride, kernel // 2, groups=channels, bias=False
        )
        self.requires_grad_(False)

    def forward(self, input: Tensor) -> Tensor:
        if self.training:
            return _Convolution.apply(input, self.weight.to(input.dtype), self.stride[0])
        return super().forward(input)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, image: Tensor, kernel: Tensor, stride: int) -> Tensor:
        ctx.kernel, ctx.stride, ctx.shape = kernel, stride, image.shape
        return conv2d(image, kernel, None, stride, kernel.shape[-1] // 2, groups=len(kernel))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        """The input's gradient is itself a convolution, with the kernels turned round."""
        (gradient,), kernel = gradients, ctx.kernel.flip(2, 3)
        if ctx.stride > 1:
            spread = torch.empty(
                ctx.shape,
                dtype=gradient.dtype,
                device=gradient.device,
                memory_format=torch.channels_last,
            ).zero_()
            spread[:, :, :: ctx.stride, :: ctx.stride] = gradient
            gradient = spread
        return (
            conv2d(gradient, kernel, None, 1, kernel.shape[-1] // 2, groups=len(kernel)),
            None,
            None,
        )
