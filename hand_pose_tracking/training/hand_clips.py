"""Trains the recurrent part of a hand model on consecutive frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.hands.crop import CROP_METRES, MIRRORED, Cube
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.networks.cascade_rnn import CascadeRnn
from hand_pose_tracking.networks.hand import Step
from hand_pose_tracking.networks.layers import exact
from hand_pose_tracking.training.hand_data import PoseTask, cover, right_handed
from hand_pose_tracking.training.hand_stills import MILLIMETRES, distance, pose_losses
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

RECOVERABLE = 0.08
"""The gate keeps the last pose unless it is this much worse than the CNN's, in cube coordinates."""


@dataclass(frozen=True)
class Settings:
    length: int = 16
    passes: int = 1
    """How often the frozen CNN encodes each clip beforehand. With 0 the CNN trains too."""
    true_previous: float = 0.0
    """The share of clips that are fed the true previous pose instead of their own."""
    covered: float = 0.12
    """The share of frames in which a board hides the hand."""
    steadiness: float = 0.0
    """The weight of the error's change from frame to frame."""


class ClipsTask(PoseTask):
    def __init__(self, recipe: Recipe) -> None:
        self.settings = fill(Settings, recipe.task, "task")
        super().__init__(recipe)
        self.preprocessing["judges"] = bool(
            recipe.init
            and open_weights(recipe.init).preprocessing.get("judges")
            and self.settings.passes
        )
        self._seed, length = recipe.seed, self.settings.length
        self._starts: dict[bool, list[int]] = {}
        for key, cache in self.caches.items():
            edges = [0, *np.flatnonzero(np.diff(cache.clips)) + 1, len(cache)]
            self._starts[key] = [
                s for a, b in pairwise(edges) for s in range(a, b - length + 1, length)
            ]
            if not self._starts[key]:
                raise InputError(
                    f"The data has no run of {length} frames. Use clips, or lower task.length."
                )
        self.examples = len(self._starts[False])
        if self.settings.passes and self.options.get("attention"):
            raise InputError("Attention changes what the CNN sees, so it needs task.passes: 0.")
        self.network.encoder.requires_grad_(not self.settings.passes)
        self._encoded: dict[bool, Batch] = {}

    @torch.no_grad()
    def prepare(self, device: torch.device) -> None:
        if not self.settings.passes:
            return
        encoder, rng = self.network.encoder.eval(), np.random.default_rng(self._seed)
        for key, starts in self._starts.items():
            order, parts = starts * (1 if key else self.settings.passes), []
            for first in tqdm(range(0, len(order), 4), "encoding", disable=None):
                part = stacked([self._clip(rng, key, start) for start in order[first : first + 4]])
                crops = part.pop("crops").to(device)
                with torch.autocast(device.type, torch.bfloat16):
                    part["encodings"] = (
                        encoder(crops.flatten(0, 1)).unflatten(0, crops.shape[:2]).cpu()
                    )
                parts.append(part)
            self._encoded[key] = {
                name: torch.cat([part[name] for part in parts]) for name in parts[0]
            }

    def _clip(self, rng: np.random.Generator, validation: bool, start: int) -> dict[str, object]:
        cache, length = self.caches[validation], self.settings.length
        indices = np.arange(start, start + length)[:: rng.choice([1, -1])]
        hands, mirror = cache.joints[indices, 0].astype(float), not cache.right[start, 0]
        # The finder's error is part bias, part jitter.
        noise = rng.normal(0, 0.8, (2, 1, 3)) + rng.normal(0, rng.uniform(0.1, 0.7), (2, length, 3))
        centres, ups = (aim[indices] for aim in self.aims[validation])
        centres, ups = centres + 0.008 * noise[0], ups + 0.2 * noise[1]
        covered = rng.random(length) < self.settings.covered * rng.choice([0, 0.6, 2.4])
        covered[1:] |= covered[:-1] & (rng.random(length - 1) < 0.3)
        covered[0] = False
        crops, poses, before, turns, cubes = [], [], [], [], []
        flip = MIRRORED if mirror else np.ones(3)
        for t, index in enumerate(indices):
            last = max(t - 1, 0)
            if covered[t] and rng.random() < 0.6:
                centres[t], ups[t] = centres[last] + rng.normal(0, 0.004, 3), ups[last]
            cubes.append(cube := Cube.around(centres[t], ups[t], CROP_METRES))
            crop, pose = right_handed(cube, cache.depth(index), hands[t], mirror=mirror)
            if covered[t]:
                cover(rng, crop, 0.3, 1.0)
            crops.append(crop[None])
            poses.append(pose)
            before.append(cube.to_cube(hands[last]) * flip)
            turns.append((cubes[last].rotation * flip).T @ (cube.rotation * flip))
        return {"crops": crops, "poses": poses, "before": before, "turns": turns}

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        if self._encoded:
            encoded = self._encoded[validation]
            rows = torch.from_numpy(rng.integers(len(encoded["poses"]), size=size))
            batch = {name: values[rows] for name, values in encoded.items()}
        else:
            starts = rng.choice(self._starts[validation], size)
            batch = stacked([self._clip(rng, validation, start) for start in starts])
        forced = rng.random(size) < (0 if validation else self.settings.true_previous)
        # Now and then the last pose is another hand's, as after a cut: it must be let go.
        cuts = rng.random((size, self.settings.length)) < (0 if validation else 0.015)
        return batch | {"forced": torch.from_numpy(forced).float(), "cuts": torch.from_numpy(cuts)}

    def images(self, rng: np.random.Generator, size: int) -> Tensor:
        starts = rng.choice(self._starts[False], size)
        return stacked([self._clip(rng, False, start) for start in starts])["crops"][:, -1]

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
                encoding = network.encoder(network.attend(batch["crops"][:, t], previous, known))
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
        super().prepare(device)
        if not self.network.subspace.fitted:
            rng = np.random.default_rng(self._seed)
            starts = rng.choice(self._starts[False], min(self.examples, 500), replace=False)
            poses = np.array(
                [self._clip(rng, False, start)["poses"] for start in starts], np.float32
            )
            self.network.fit_subspace(torch.from_numpy(poses).flatten(0, 1).to(device))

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
