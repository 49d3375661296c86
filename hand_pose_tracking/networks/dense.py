"""`dense_rnn`: heat-map-weighted offsets from a residual CNN, filtered by a GRU."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.hand import HandNetwork, Step
from hand_pose_tracking.networks.layers import Residual, conv, doubled, exact

FEATURES = 256
GRID = 8


class DenseEncoder(nn.Module):
    """Each cell of an 8x8 grid votes for every joint, and says how much its vote should count."""

    cells: Tensor

    def __init__(self, joints: int) -> None:
        super().__init__()
        self.joints = joints
        self.to_8 = nn.Sequential(
            conv(1, 16, 4, 4),
            conv(16, 32, 3, 2),
            Residual(32),
            conv(32, 64, 3, 2),
            Residual(64),
            Residual(64),
        )
        self.to_4 = nn.Sequential(conv(64, 128, 3, 2), Residual(128), conv(128, 64, 1))
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(1024, FEATURES), nn.ReLU())
        self.spread = nn.Linear(FEATURES, 1024)
        self.up = nn.Sequential(conv(128, 96, 1), Residual(96))
        self.votes = nn.Conv2d(96, 5 * joints, 1)
        self.side = nn.Linear(FEATURES, 1)
        centres = (torch.arange(GRID) + 0.5) * 2 / GRID - 1
        rows, columns = torch.meshgrid(centres, centres, indexing="ij")
        flat = torch.zeros_like(rows)
        self.register_buffer("cells", torch.stack([columns, rows, flat, flat - 10]).flatten(1))

    def forward(self, crop: Tensor) -> Tensor:
        # With the background at zero, padding looks like more of it.
        at_8 = self.to_8(1 - crop)
        at_4 = self.to_4(at_8)
        features = self.whole(at_4)
        at_4 = at_4 + self.spread(features).reshape(-1, 64, 4, 4)
        votes = self.votes(self.up(torch.cat([at_8, doubled(at_4)], 1)))
        side = self.side(features)
        with exact(crop):
            votes = votes.float().reshape(-1, self.joints, 5, GRID * GRID)
            weights = votes[:, :, 4].softmax(2)[..., None]
            result = ((0.25 * votes[:, :, :4] + self.cells) @ weights)[..., 0]
            log_error = result[..., 3] + 8
            return torch.cat(
                [result[..., :3].flatten(1), log_error, side.float(), features.float()], 1
            )


class DenseCnn(HandNetwork):
    float_from = "encoder.votes"

    def __init__(self, joints: int = 21) -> None:
        super().__init__(joints)
        self.encoder = DenseEncoder(joints)


class DenseRnn(DenseCnn):
    """A learned Kalman filter: the GRU sets, joint by joint, how far to trust the new frame."""

    def __init__(self, joints: int = 21, hidden: int = 96) -> None:
        super().__init__(joints)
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
        joints = joints + 0.02 * known * decision[..., 2:5]
        log_error = log_error + known[..., 0] * decision[..., 5]
        return Step(joints, log_error, torch.cat([hidden, log_error.detach() + 3], 1))
