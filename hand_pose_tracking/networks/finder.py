"""The two networks that find hands: one looks at the whole frame, one at each place it names."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.layers import Network, Residual, conv, doubled, exact


class HandDetector(Network):
    """For every second pixel of an overview, the logit of its lying near the middle of a hand."""

    free_size, float_from = True, "up_4.1"

    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(conv(3, 16, 2, 2), conv(16, 24, 3, 2))
        self.to_8 = nn.Sequential(conv(24, 48, 3, 2), conv(48, 48))
        self.to_16 = nn.Sequential(conv(48, 64, 3, 2), Residual(64), conv(64, 48, 1))
        self.up_8 = nn.Sequential(conv(48, 32), conv(32, 24, 1))
        self.up_4 = nn.Sequential(conv(24, 16), nn.Conv2d(16, 4, 1), nn.PixelShuffle(2))

    def example(self) -> dict[str, Tensor]:
        return {"overview": torch.rand(2, 3, 96, 128)}

    def forward(self, overview: Tensor) -> tuple[Tensor]:
        at_4 = self.to_4(overview)
        at_8 = self.to_8(at_4)
        at_8 = self.up_8(at_8 + doubled(self.to_16(at_8)))
        return (self.up_4(at_4 + doubled(at_8)).float() - 4,)


class HandLocator(Network):
    """From a coarse crop: presence and side as logits, the hand's centre, and where it points."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            conv(1, 16, 2, 2),
            conv(16, 32, 3, 2),
            conv(32, 32),
            conv(32, 64, 3, 2),
            Residual(64),
            conv(64, 96, 3, 2),
            nn.Flatten(),
            nn.Linear(96 * 9, 160),
            nn.ReLU(),
        )
        self.head = nn.Linear(160, 8)

    def example(self) -> dict[str, Tensor]:
        return {"crop": torch.rand(2, 1, 48, 48)}

    def forward(self, crop: Tensor) -> tuple[Tensor]:
        features = self.features(1 - crop)
        with exact(crop):
            return (self.head(features.float()),)
