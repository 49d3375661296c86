"""Trains the recurrent part of a hand model on consecutive frames."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.hands.crop import CROP_METRES, MIRRORED, Cube
from hand_pose_tracking.hands.pose import outputs_of
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.networks.cascade_rnn import CascadeRnn
from hand_pose_tracking.networks.hand import Step
from hand_pose_tracking.networks.layers import exact
from hand_pose_tracking.training.hand_data import PoseTask, cover, right_handed
from hand_pose_tracking.training.hand_stills import MILLIMETRES, distance, pose_losses
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.simulated_keypoints import simulated_keypoints
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

RECOVERABLE = 0.08
"""The gate keeps the last pose unless it is this much worse than the CNN's, in cube coordinates."""


@dataclass(frozen=True)
class Settings:
    length: int = 16
    frozen: bool = True
    """Whether the CNN stays as it is."""
    true_previous: float = 0.0
    """The share of clips that are fed the true previous pose instead of their own."""
    covered: float = 0.12
    """The share of frames in which a board hides the hand."""
    steadiness: float = 0.0
    """The weight of the error's change from frame to frame."""


class ClipsTask(PoseTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(Settings, recipe.task, "task")
        super().__init__(recipe, self.settings.length)
        self._seed, self._fine_tuning = recipe.seed, bool(recipe.init)
        # The CNN's side and presence hold only while it stays as it was trained.
        kept = recipe.init and self.settings.frozen and outputs_of(open_weights(recipe.init))
        self.preprocessing["side"], self.preprocessing["presence"] = kept or (False, False)
        if self.settings.frozen and self.options.get("attention"):
            raise InputError("Attention changes what the CNN sees, so it needs task.frozen: false.")
        self.network.encoder.requires_grad_(not self.settings.frozen)

    def train(self) -> None:
        # A few clips' frames are too much alike to take a batch norm's statistics from.
        self.network.train().encoder.train(not self._fine_tuning and not self.settings.frozen)

    def _clip(self, rng: np.random.Generator, frames: list[LabelledFrame]) -> dict[str, object]:
        frames, length = frames[:: rng.choice([1, -1])], self.settings.length
        hands, mirror = [frame.joints[0] for frame in frames], not frames[0].right[0]
        # The finder's error is part bias, part jitter.
        noise = rng.normal(0, 0.8, (2, 1, 3)) + rng.normal(0, rng.uniform(0.1, 0.7), (2, length, 3))
        centres, ups = np.swapaxes([self.aim(frame) for frame in frames], 0, 1)
        centres, ups = centres + 0.008 * noise[0], ups + 0.2 * noise[1]
        covered = rng.random(length) < self.settings.covered * rng.choice([0, 0.6, 2.4])
        covered[1:] |= covered[:-1] & (rng.random(length - 1) < 0.3)
        covered[0] = False
        crops, poses, before, turns, cubes = [], [], [], [], []
        flip = MIRRORED if mirror else np.ones(3)
        for t, frame in enumerate(frames):
            last = max(t - 1, 0)
            if covered[t] and rng.random() < 0.6:
                centres[t], ups[t] = centres[last] + rng.normal(0, 0.004, 3), ups[last]
            cubes.append(cube := Cube.around(centres[t], ups[t], CROP_METRES))
            crop, pose = right_handed(cube, frame.depth, hands[t], mirror=mirror)
            if covered[t]:
                cover(rng, crop, 0.3, 1.0)
            crops.append(crop[None].astype(np.float16))
            poses.append(pose)
            before.append(cube.to_cube(hands[last]) * flip)
            turns.append((cubes[last].rotation * flip).T @ (cube.rotation * flip))
        clip: dict[str, object] = {"crops": crops, "poses": poses, "before": before, "turns": turns}
        if self.network.takes_keypoints:
            # Colour comes with none of the frames, with all, or with some.
            given = (rng.random(length) < rng.choice([0, 1, 0.5], p=[0.55, 0.3, 0.15])) & ~covered
            clip["keypoints"] = simulated_keypoints(rng, np.array(poses)) * given[:, None, None]
        return clip

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        batch = stacked([self._clip(rng, run) for run in self.data[validation].runs(rng, size)])
        forced = rng.random(size) < (0 if validation else self.settings.true_previous)
        # Now and then the last pose is another hand's, as after a cut: it must be let go.
        cuts = rng.random((size, self.settings.length)) < (0 if validation else 0.015)
        return batch | {"forced": torch.from_numpy(forced).float(), "cuts": torch.from_numpy(cuts)}

    @torch.no_grad()
    def received(self, batch: Batch) -> Batch:
        if not self.settings.frozen:
            return batch
        crops, keypoints = batch.pop("crops").float(), batch.pop("keypoints", None)
        keypoints = None if keypoints is None else keypoints.flatten(0, 1)
        encodings = self.network.eval().encode(crops.flatten(0, 1), keypoints)
        return batch | {"encodings": encodings.unflatten(0, crops.shape[:2])}

    def inputs(self, rng: np.random.Generator, size: int) -> Batch:
        batch = self.batch(rng, size, validation=False)
        names = {"crop": "crops", "keypoints": "keypoints"}
        return {name: batch[key][:, -1] for name, key in names.items() if key in batch}

    def unroll(self, batch: Batch) -> Iterator[tuple[Step, Tensor, Tensor]]:
        """Each frame's step, with the previous pose and the encoding that it was given."""
        network, poses = self.network, batch["poses"]
        state = poses.new_zeros(len(poses), network.state_size)
        miss, own = torch.zeros_like(poses[:, 0]), 1 - batch["forced"][:, None, None]
        for t in range(poses.shape[1]):
            known = poses.new_full((len(poses), 1), float(t > 0))
            with exact(poses):
                # The last estimate in this frame's cube: the last truth, plus the last miss turned.
                previous = (batch["before"][:, t] + own * miss @ batch["turns"][:, t]) * (t > 0)
                previous = torch.where(
                    batch["cuts"][:, t, None, None], previous.roll(1, 0), previous
                )
            if "encodings" in batch:
                encoding = batch["encodings"][:, t]
            else:
                crop = network.attend(batch["crops"][:, t].float(), previous, known)
                keypoints = batch["keypoints"][:, t] if "keypoints" in batch else None
                encoding = network.encode(crop, keypoints)
            with exact(poses):
                step = network.step(encoding, previous, known, state)
            miss, state = step.joints - poses[:, t], step.state
            yield step, previous, encoding

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return self.clip_losses(batch, list(self.unroll(batch)))

    def clip_losses(
        self, batch: Batch, frames: list[tuple[Step, Tensor, Tensor]]
    ) -> dict[str, Tensor]:
        truth = batch["poses"]
        joints = torch.stack([step.joints for step, _, _ in frames], 1)
        log_error = torch.stack([step.log_error for step, _, _ in frames], 1)
        figures = pose_losses(joints, log_error, truth, truth.new_ones(1), self.layout)
        with exact(truth):
            miss = joints - truth
            wobble = distance(miss[:, 1:] - miss[:, :-1] @ batch["turns"][:, 1:])
        single = torch.stack([self.network.split(encoding)[0] for _, _, encoding in frames], 1)
        single_error = distance(single - truth).mean()
        # On a log scale, so that a millimetre's jitter counts beside a centimetre's slip.
        unsteady = torch.log1p(wobble * MILLIMETRES).mean()
        figures["loss"] = figures["loss"] + self.settings.steadiness * unsteady + 3 * single_error
        return figures | {
            "cnn_mm": single_error * MILLIMETRES,
            "wobble_mm": wobble.mean() * MILLIMETRES,
        }


class CascadeTask(ClipsTask):
    """Adds the targets of III-B3, which step from the first pose to the truth, and the gate's."""

    network: CascadeRnn

    def prepare(self, device: torch.device) -> None:
        if not self.network.subspace.fitted:
            rng = np.random.default_rng(self._seed)
            poses = self.batch(rng, min(self.examples, 500), validation=False)["poses"]
            self.network.fit_subspace(poses.flatten(0, 1).to(device))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        frames = list(self.unroll(batch))
        figures, truth = self.clip_losses(batch, frames), batch["poses"]
        stages = torch.stack([step.stages for step, _, _ in frames if step.stages is not None], 1)
        gates = torch.stack([step.gate for step, _, _ in frames if step.gate is not None], 1)
        share = torch.linspace(0, 1, stages.shape[2], device=truth.device)[:, None, None]
        targets = torch.lerp(stages[:, :, :1].detach(), truth[:, :, None], share)
        previous = torch.stack([previous for _, previous, _ in frames], 1)
        single = torch.stack([self.network.split(encoding)[0] for _, _, encoding in frames], 1)
        gain = (distance(single - truth) - distance(previous - truth)).mean(2)[:, 1:].detach()
        gain = gain + RECOVERABLE
        confusion = binary_cross_entropy_with_logits(
            gates[:, 1:], (gain > 0).float(), reduction="none"
        )
        astray = distance(stages - targets)[:, :, 1:].mean()
        figures["loss"] = figures["loss"] + 10 * astray + masked_mean(confusion, gain.abs())
        figures["start_mm"] = distance(stages[:, :, 0] - truth).mean() * MILLIMETRES
        return figures | {"tracked": (gates[:, 1:] > 0).float().mean()}
