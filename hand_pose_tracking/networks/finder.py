"""The two networks that find hands: one looks at the whole frame, one at each place it names."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.layers import Network, Residual, conv, doubled, exact


class HandDetector(Network):
    """For every second pixel of a thumbnail, the logit of its lying near the middle of a hand."""

    free_size, float_from = True, "up_4.1"

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        a, b, c, d = width, width * 3 // 2, width * 3, width * 4
        self.to_4 = nn.Sequential(conv(3, a, 2, 2), conv(a, b, 3, 2))
        self.to_8 = nn.Sequential(conv(b, c, 3, 2), conv(c, c))
        self.to_16 = nn.Sequential(conv(c, d, 3, 2), Residual(d), conv(d, c, 1))
        self.up_8 = nn.Sequential(conv(c, 2 * a), conv(2 * a, b, 1))
        self.up_4 = nn.Sequential(conv(b, a), nn.Conv2d(a, 4, 1), nn.PixelShuffle(2))

    def example(self) -> dict[str, Tensor]:
        return {"thumbnail": torch.rand(2, 3, 96, 128)}

    def forward(self, thumbnail: Tensor) -> tuple[Tensor]:
        at_4 = self.to_4(thumbnail)
        at_8 = self.to_8(at_4)
        at_8 = self.up_8(at_8 + doubled(self.to_16(at_8)))
        return (self.up_4(at_4 + doubled(at_8)).float() - 4,)


class HandLocator(Network):
    """From a coarse crop: presence and side as logits, the hand's centre, and where it points.

    Then any `joints`. Tracking has no use for them, but without them it hardly learns sides.
    """

    float_from = "head"

    def __init__(self, width: int = 16, size: int = 48, joints: int = 0) -> None:
        super().__init__()
        self.size = size
        self.features = nn.Sequential(
            conv(1, width, 2, 2),
            conv(width, 2 * width, 3, 2),
            conv(2 * width, 2 * width),
            conv(2 * width, 4 * width, 3, 2),
            Residual(4 * width),
            conv(4 * width, 6 * width, 3, 2),
            nn.Flatten(),
            nn.Linear(6 * width * (size // 16) ** 2, 10 * width),
            nn.ReLU(),
        )
        self.head = nn.Linear(10 * width, 8 + 3 * joints)

    def example(self) -> dict[str, Tensor]:
        return {"crop": torch.rand(2, 1, self.size, self.size)}

    def forward(self, crop: Tensor) -> tuple[Tensor]:
        features = self.features(1 - crop)
        with exact(crop):
            return (self.head(features.float()),)
