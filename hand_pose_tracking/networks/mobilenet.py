"""MobileNetV4-Conv-Small (Qin et al. 2024), its tensors named as in timm's ImageNet weights."""

from collections import OrderedDict

from torch import Tensor, nn

from hand_pose_tracking.networks.depthwise import FixedDepthwise
from hand_pose_tracking.networks.trunk import Trunk

IMAGENET_WEIGHTS = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


def _layer(convolution: nn.Conv2d, *, relu: bool = True, norm: str = "bn") -> nn.Sequential:
    layers = {"conv": convolution, norm: nn.BatchNorm2d(convolution.out_channels)}
    return nn.Sequential(OrderedDict(layers | ({"relu": nn.ReLU(inplace=True)} if relu else {})))


def _plain(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Sequential:
    return _layer(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), norm="bn1")


class Bottleneck(nn.Sequential):
    """Depthwise kernels `first` and `middle` around the expansion; 0 leaves one out."""

    def __init__(self, inputs: int, outputs: int, first: int, middle: int, expansion: int) -> None:
        super().__init__()
        wide, self.residual = inputs * expansion, inputs == outputs
        if first:
            self.dw_start = _layer(FixedDepthwise(inputs, first, 1), relu=False)
        self.pw_exp = _layer(nn.Conv2d(inputs, wide, 1, bias=False))
        if middle:
            self.dw_mid = _layer(FixedDepthwise(wide, middle, 1 if self.residual else 2))
        self.pw_proj = _layer(nn.Conv2d(wide, outputs, 1, bias=False), relu=False)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) + input if self.residual else super().forward(input)


class MobileNet(Trunk):
    widths = (64, 96, 128)

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = nn.Conv2d(3, 32, 3, 2, 1, bias=False), nn.BatchNorm2d(32)
        at_16 = [(64, 96, 5, 5, 3), *[(96, 96, 0, 3, 2)] * 4, (96, 96, 3, 0, 4)]
        at_32 = [(96, 128, 3, 3, 6), (128, 128, 5, 5, 4), (128, 128, 0, 5, 4), (128, 128, 0, 5, 3)]
        at_32 += [(128, 128, 0, 3, 4)] * 2
        self.blocks = nn.Sequential(
            nn.Sequential(_plain(32, 32, 3, 2), _plain(32, 32, 1, 1)),
            nn.Sequential(_plain(32, 96, 3, 2), _plain(96, 64, 1, 1)),
            *(nn.Sequential(*(Bottleneck(*block) for block in stage)) for stage in (at_16, at_32)),
        )
        self.fix(self.conv_stem, self.bn1, self.blocks[0])

    def early(self, image: Tensor) -> Tensor:
        return self.blocks[1](self.blocks[0](self.bn1(self.conv_stem(image)).relu_()))
