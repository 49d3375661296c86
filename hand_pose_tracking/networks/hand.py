"""What all hand pose networks have in common: a CNN's encoding, then a step through time.

They see right hands; left ones are mirrored first. Joints are in cube coordinates.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.layers import Network, exact


class Step(NamedTuple):
    joints: Tensor
    """(B, J, 3)."""
    log_error: Tensor
    """(B, J): the error that the network expects of each joint."""
    state: Tensor
    stages: Tensor | None = None
    """(B, K, J, 3): a cascade's start, then its estimate after every stage."""
    gate: Tensor | None = None
    """(B,): the logit of a cascade's choice of the last frame's pose."""


class HandNetwork(Network):
    """On its own, a single-frame model: the CNN's pose, with nothing carried over."""

    encoder: nn.Module
    """Maps crops to a row each: the pose, its log errors, the logit of a right hand, features,
    and last, if it `tells_presence`, the logit of there being a hand."""
    state_size = 1
    tells_presence = takes_keypoints = False

    def __init__(self, joints: int) -> None:
        super().__init__()
        self.joints = joints

    def split(self, encoding: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The CNN's pose, its log errors, the logit of a right hand, and the features."""
        j = self.joints
        pose = encoding[:, : 3 * j].reshape(-1, j, 3)
        features = encoding[:, 4 * j + 1 : -1 if self.tells_presence else None]
        return pose, encoding[:, 3 * j : 4 * j], encoding[:, 4 * j], features

    def encode(self, crop: Tensor, keypoints: Tensor | None) -> Tensor:
        return self.encoder(crop, keypoints) if self.takes_keypoints else self.encoder(crop)

    def attend(self, crop: Tensor, previous: Tensor, known: Tensor) -> Tensor:
        """The crop as the encoder should see it."""
        return crop

    def step(self, encoding: Tensor, previous: Tensor, known: Tensor, state: Tensor) -> Step:
        """`previous` is the last frame's pose. It and `state` are zero where `known` (B, 1) is."""
        pose, log_error, _, _ = self.split(encoding)
        return Step(pose, log_error, state * known + 0 * previous[:, 0, :1])

    def example(self) -> dict[str, Tensor]:
        return {
            "crop": torch.rand(2, 1, 128, 128),
            "previous": torch.rand(2, self.joints, 3) - 0.5,
            "known": torch.tensor([[0.0], [1.0]]),
            "state": torch.zeros(2, self.state_size),
        } | ({"keypoints": torch.rand(2, self.joints, 4) / 2} if self.takes_keypoints else {})

    def forward(
        self,
        crop: Tensor,
        previous: Tensor,
        known: Tensor,
        state: Tensor,
        keypoints: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Joints, their expected errors, the logit of a right hand, the new state, and presence."""
        encoding = self.encode(self.attend(crop, previous, known), keypoints)
        with exact(crop):
            step = self.step(encoding, previous, known, state)
        outputs = step.joints, step.log_error.exp(), self.split(encoding)[2], step.state
        return (*outputs, encoding[:, -1]) if self.tells_presence else outputs
