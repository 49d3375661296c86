"""`cascade_rnn`: the hand paper's model-based cascade, with its gate (III-B)."""

import math

import torch
from torch import Tensor, nn

from hand_pose_tracking.networks.hand import Step
from hand_pose_tracking.networks.paper_cnn import FEATURES, PaperCnn
from hand_pose_tracking.networks.recurrent import Cell


class PoseSubspace(nn.Module):
    """The principal components of the training poses (III-B2)."""

    mean: Tensor
    basis: Tensor

    def __init__(self, joints: int, components: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(joints, 3))
        self.register_buffer("basis", torch.zeros(3 * joints, min(components, 3 * joints)))

    @property
    def fitted(self) -> bool:
        return bool(self.basis.any())

    def fit(self, poses: Tensor) -> None:
        self.mean.copy_(poses.mean(0))
        _, vectors = torch.linalg.eigh(torch.cov(poses.flatten(1).T))
        self.basis.copy_(vectors.flip(1)[:, : self.basis.shape[1]])

    def pose_to_vec(self, pose: Tensor) -> Tensor:
        return (pose - self.mean).flatten(-2) @ self.basis

    def vec_to_pose(self, vector: Tensor) -> Tensor:
        return (vector @ self.basis.T).unflatten(-1, self.mean.shape) + self.mean


class CascadeRnn(PaperCnn):
    """Its state between frames is the last pose and that pose's expected error."""

    def __init__(
        self, joints: int = 21, cell: str = "gru", stages: int = 10, components: int = 30
    ) -> None:
        super().__init__(joints)
        self.stages = stages
        self.subspace = PoseSubspace(joints, components)
        size = self.subspace.basis.shape[1]
        self.cell = Cell(cell, size, FEATURES)
        self.out = nn.Linear(FEATURES, size)
        self.stride = nn.Linear(FEATURES, size)
        nn.init.constant_(self.stride.bias, -math.log(stages))
        if cell == "gru":  # the features are all that it knows of the frame: start by keeping them
            self.cell.cell.bias_hh.data[FEATURES : 2 * FEATURES] = 4
        self.gate = nn.Sequential(
            nn.Linear(FEATURES + 2 * size + 2, 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.error = nn.Linear(FEATURES + 1, joints)

    def fit_subspace(self, poses: Tensor) -> None:
        """Also starts the cascade off aiming for the CNN's own pose."""
        self.subspace.fit(poses)
        readout = self.encoder.get_submodule("pose").state_dict()
        self.out.weight.data.copy_(self.subspace.basis.T @ readout["weight"])
        self.out.bias.data.copy_(self.subspace.pose_to_vec(readout["bias"].view(-1, 3)))

    def step(self, encoding: Tensor, previous: Tensor, known: Tensor, state: Tensor) -> Step:
        pose, log_error, _, features = self.split(encoding)
        detected, tracked = self.subspace.pose_to_vec(pose), self.subspace.pose_to_vec(previous)
        doubt = log_error.mean(1, keepdim=True) + 2
        clues = [features - 1, tracked, (tracked - detected).abs(), doubt, state]
        gate = self.gate(torch.cat(clues, 1).detach())
        keep = known * (gate > 0)
        vectors = [detected + keep * (tracked - detected)]
        hidden = nn.functional.pad(features - 1, (0, self.cell.state_size - FEATURES))
        for _ in range(self.stages):
            hidden = self.cell(vectors[-1], hidden)  # (5)
            goal, stride = self.out(hidden[:, :FEATURES]), self.stride(hidden[:, :FEATURES])
            vectors.append(vectors[-1] + stride.sigmoid() * (goal - vectors[-1]))  # (6)
        stages = self.subspace.vec_to_pose(torch.stack(vectors, 1))
        log_error = self.error(torch.cat([hidden[:, :FEATURES].detach(), keep], 1)) - 2
        state = log_error.detach().mean(1, keepdim=True) + 2
        return Step(stages[:, -1], log_error, state, stages, gate[:, 0])
