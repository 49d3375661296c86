"""The hand paper's CNN (III-A3), layer for layer."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.hand import HandNetwork
from hand_pose_tracking.networks.layers import exact

FEATURES = 30


class PaperEncoder(nn.Module):
    """128x128 in, 30 features out. Linear read-outs give the CNN's own pose and its errors."""

    def __init__(self, joints: int) -> None:
        super().__init__()
        # Pooling before the ReLU gives the same values as after it, on a sixteenth of the pixels.
        self.features = nn.Sequential(
            *(nn.Conv2d(1, 8, 5), nn.MaxPool2d(4), nn.ReLU()),
            *(nn.Conv2d(8, 8, 5), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(8, 8, 3), nn.MaxPool2d(1), nn.ReLU()),
            nn.Flatten(),
            *(nn.Linear(8 * 11 * 11, 1024), nn.ReLU()),
            *(nn.Linear(1024, 1024), nn.ReLU()),
            *(nn.Linear(1024, FEATURES), nn.ReLU()),
        )
        for layer in self.features:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
                last = layer
        # With only 30 features, none may start dead.
        assert last.bias is not None
        last.weight.data *= 0.1
        nn.init.ones_(last.bias)
        self.pose = nn.Linear(FEATURES, 3 * joints)
        self.error = nn.Linear(FEATURES, joints)

    def forward(self, crop: Tensor) -> Tensor:
        features = self.features(1 - crop)
        with exact(crop):
            features = features.float()
            centred = features - 1
            no_opinion_of_side = torch.zeros_like(features[:, :1])
            log_error = self.error(centred.detach()) - 2
            return torch.cat([self.pose(centred), log_error, no_opinion_of_side, features], 1)


class PaperCnn(HandNetwork):
    def __init__(self, joints: int = 21) -> None:
        super().__init__(joints)
        self.encoder = PaperEncoder(joints)
