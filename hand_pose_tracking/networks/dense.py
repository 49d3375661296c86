"""`dense_rnn`: heat-map-weighted offsets from a residual CNN, filtered by a GRU."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.hand import HandNetwork, Step
from hand_pose_tracking.networks.layers import Residual, conv, doubled, exact
from hand_pose_tracking.networks.votes import cell_centres, tally

FEATURES = 256
GRID = 8


class DenseEncoder(nn.Module):
    """Votes on an 8x8 grid. With `keypoints`, it also weighs what a colour image says."""

    cells: Tensor

    def __init__(self, joints: int, width: int, *, presence: bool, keypoints: bool) -> None:
        super().__init__()
        self.joints = joints
        middle, deep = 4 * width, 4 * width + 64
        self.to_8 = nn.Sequential(
            conv(1, width, 4, 4),
            conv(width, 2 * width, 3, 2),
            Residual(2 * width),
            conv(2 * width, middle, 3, 2),
            Residual(middle),
            Residual(middle),
        )
        self.to_4 = nn.Sequential(conv(middle, deep, 3, 2), Residual(deep), conv(deep, 64, 1))
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(1024, FEATURES), nn.ReLU())
        self.spread = nn.Linear(FEATURES, 1024)
        self.up = nn.Sequential(conv(middle + 64, 96, 1), Residual(96))
        self.votes = nn.Conv2d(96, 5 * joints, 1)
        self.side = nn.Linear(FEATURES, 1)
        self.presence = nn.Linear(FEATURES, 1) if presence else None
        self.colour = nn.Conv2d(4 * joints, middle, 1) if keypoints else None
        self.trust = nn.Linear(FEATURES, joints) if keypoints else None
        self.register_buffer("cells", cell_centres(GRID))

    def forward(self, crop: Tensor, keypoints: Tensor | None = None) -> Tensor:
        """`keypoints` (B, J, 4) are cube coordinates and expected errors, or zeros."""
        # With the background at zero, padding looks like more of it.
        at_8 = self.to_8[:4](1 - crop)
        if self.colour and keypoints is not None:
            at_8 = at_8 + self.colour(self._maps(keypoints))
        at_8 = self.to_8[4:](at_8)
        at_4 = self.to_4(at_8)
        features = self.whole(at_4)
        at_4 = at_4 + self.spread(features).reshape(-1, 64, 4, 4)
        votes = self.votes(self.up(torch.cat([at_8, doubled(at_4)], 1)))
        with exact(crop):
            features = features.float()
            votes = votes.float().reshape(-1, self.joints, 5, GRID * GRID)
            pose, log_error = tally(votes, self.cells)
            if self.trust and keypoints is not None:
                trust = self.trust(features).sigmoid()[..., None] * keypoints[..., 3:].sign()
                flat = pose[..., :2] + trust * (keypoints[..., :2] - pose[..., :2])
                pose = torch.cat([flat, pose[..., 2:]], 2)
            logits = [head(features) for head in (self.side, self.presence) if head]
            return torch.cat([pose.flatten(1), log_error, logits[0], features, *logits[1:]], 1)

    def _maps(self, keypoints: Tensor) -> Tensor:
        """Around each keypoint: the way to it, its depth, and how sure it is."""
        offsets = 3 * (keypoints[..., :2, None] - self.cells[:2])
        squares, error = offsets * offsets, keypoints[..., 3:, None]
        near = error.sign() / (1 + squares[:, :, :1] + squares[:, :, 1:])
        facts = torch.cat([2 * keypoints[..., 2:3, None], 0.1 / (error + 0.05)], 2)
        maps = torch.cat([2 * offsets * near, facts * near], 2)
        return maps.reshape(-1, 4 * self.joints, GRID, GRID)


class DenseCnn(HandNetwork):
    float_from = "encoder.votes"

    def __init__(
        self, joints: int = 21, width: int = 16, presence: bool = False, keypoints: bool = False
    ) -> None:
        super().__init__(joints)
        self.tells_presence, self.takes_keypoints = presence, keypoints
        self.encoder = DenseEncoder(joints, width, presence=presence, keypoints=keypoints)


class DenseRnn(DenseCnn):
    """A learned Kalman filter: the GRU sets, joint by joint, how far to trust the new frame."""

    def __init__(
        self,
        joints: int = 21,
        hidden: int = 96,
        width: int = 16,
        presence: bool = False,
        keypoints: bool = False,
        correction: bool = True,
    ) -> None:
        """`correction` lets it also move joints freely, which makes a still hand drift."""
        super().__init__(joints, width, presence, keypoints)
        self.correction = correction
        self.hidden, self.state_size = hidden, hidden + joints
        self.summary = nn.Sequential(nn.Linear(FEATURES + 9 * joints, hidden), nn.ReLU())
        self.cell = nn.GRUCell(hidden, hidden)
        self.context = nn.Linear(hidden, 8 * joints)
        self.filter = nn.Sequential(nn.Linear(13, 32), nn.ReLU(), nn.Linear(32, 6))

    def step(self, encoding: Tensor, previous: Tensor, known: Tensor, state: Tensor) -> Step:
        pose, log_error, _, features = self.split(encoding)
        hidden, last_log_error = state[:, : self.hidden], state[:, self.hidden :]
        known = known[..., None]
        change = (pose - previous) * known
        shift = ((-2 * log_error).softmax(1)[:, None] @ change).expand_as(change)
        lengths = torch.stack([change, change - shift, shift], 2).square().sum(3)
        errors = torch.stack([log_error + 3, last_log_error], 2)
        clues = torch.cat([0.5 * torch.log(lengths + 1e-5) + 3, errors], 2)
        inputs = [
            0.2 * features,
            torch.tanh(5 * change).flatten(1),
            clues.flatten(1),
            known[:, 0].expand(-1, self.joints),
        ]
        hidden = self.cell(self.summary(torch.cat(inputs, 1)), hidden)
        context = self.context(hidden).reshape(-1, self.joints, 8)
        decision = self.filter(torch.cat([clues, context], 2))
        # How much of the whole hand's movement, and of the joint's own, is held back.
        held = decision[..., :2].sigmoid()
        joints = pose - held[..., :1] * shift - held[..., 1:] * (change - shift)
        if self.correction:
            joints = joints + 0.02 * known * decision[..., 2:5]
        log_error = log_error + known[..., 0] * decision[..., 5]
        return Step(joints, log_error, torch.cat([hidden, log_error.detach() + 3], 1))
