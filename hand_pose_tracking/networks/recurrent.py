"""The recurrent activation functions that the hand paper allows."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.core.errors import unknown

CELLS = {"gru": nn.GRUCell, "lstm": nn.LSTMCell, "plain": nn.RNNCell}


class Cell(nn.Module):
    """Any of them, with one flat state whose first `hidden` numbers are the output."""

    def __init__(self, kind: str, inputs: int, hidden: int) -> None:
        super().__init__()
        if kind not in CELLS:
            raise unknown("cell", kind, CELLS)
        self.cell = CELLS[kind](inputs, hidden)
        self.hidden, self.state_size = hidden, hidden * (2 if kind == "lstm" else 1)

    def forward(self, inputs: Tensor, state: Tensor) -> Tensor:
        if self.state_size == self.hidden:
            return self.cell(inputs, state)
        return torch.cat(self.cell(inputs, (state[:, : self.hidden], state[:, self.hidden :])), 1)
