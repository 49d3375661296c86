"""Building blocks that several networks share."""

import torch
from torch import Tensor, nn


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = 0 if kernel == stride else kernel // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = conv(channels, channels), conv(channels, channels)
        del self.second[2]
        nn.init.constant_(self.second[1].weight, 0.3)  # type: ignore[arg-type]

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(x + self.second(self.first(x)))


def doubled(x: Tensor) -> Tensor:
    return nn.functional.interpolate(x, scale_factor=2.0)


def exact(x: Tensor) -> torch.autocast:
    """Full precision for coordinates: in bfloat16 they would be rounded by half a millimetre."""
    return torch.autocast(x.device.type, enabled=False)


class Network(nn.Module):
    """A network that can be stored and exported. Its inputs' first axis is the batch."""

    free_size = False
    """Whether the first input's height and width may vary."""
    float_from = ""
    """The layer before which 8-bit arithmetic will do, if there is one."""

    slow_learners: dict[str, float] = {}  # noqa: RUF012
    """Factors on the learning rate, by the start of a parameter's name: for pretrained parts."""

    def example(self) -> dict[str, Tensor]:
        """Plausible inputs for `forward`, by name, in a batch of two."""
        raise NotImplementedError
