"""`detection_rnn`: the hand paper's tracking by detection (III-A)."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.hand import Step
from hand_pose_tracking.networks.paper_cnn import FEATURES, PaperCnn
from hand_pose_tracking.networks.recurrent import Cell

ATTENTION_MARGIN = 0.4
"""How far around the last pose the input is left as it is, in cube coordinates."""


class DetectionRnn(PaperCnn):
    def __init__(
        self, joints: int = 21, cell: str = "gru", hidden: int = 30, attention: bool = False
    ) -> None:
        super().__init__(joints)
        self.attention = attention
        self.cell = Cell(cell, FEATURES + 3 * joints, hidden)
        self.out = nn.Linear(hidden, 3 * joints)
        self.error = nn.Linear(hidden, joints)
        self.state_size = self.cell.state_size

    def attend(self, crop: Tensor, previous: Tensor, known: Tensor) -> Tensor:
        """Fades to background what lies away from the box around the last prediction."""
        if not self.attention:
            return crop
        flat = previous[..., :2, None].detach()
        line = torch.linspace(-1, 1, crop.shape[-1], device=crop.device)
        outside = torch.maximum(flat.amin(1) - line, line - flat.amax(1))
        weight = torch.sigmoid((ATTENTION_MARGIN - outside) * 12)
        mask = weight[:, 1, None, :, None] * weight[:, 0, None, None, :]
        return crop + known[..., None, None] * (1 - mask) * (1 - crop)

    def step(self, encoding: Tensor, previous: Tensor, known: Tensor, state: Tensor) -> Step:
        features = self.split(encoding)[3]
        state = self.cell(torch.cat([features - 1, previous.flatten(1)], 1), state * known)  # (3)
        hidden = state[:, : self.cell.hidden]
        joints = self.out(hidden).reshape(-1, self.joints, 3)  # (4)
        return Step(joints, self.error(hidden.detach()) - 2, state)
