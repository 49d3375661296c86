"""Trains `modeep_fast`: the joints of the person in focus, and where everybody's neck is."""

import math

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from hand_pose_tracking.body.estimator import LEVELS
from hand_pose_tracking.body.model import BodyModel
from hand_pose_tracking.body.view import CROP_TORSOS, Torso, moved
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import shrink
from hand_pose_tracking.datasets.bodies import people_of
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.networks.mobilenet import IMAGENET_WEIGHTS
from hand_pose_tracking.networks.modeep_fast import MoDeepFast
from hand_pose_tracking.training.body_data import BodyTask, Person
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean, stacked

CROP_PIXELS, STRIDE = 192, 8
SEARCHING, MISTAKEN = 0.1, 0.2
"""The shares of crops with no focus, and with a focus on nobody."""
MOST_PEOPLE = 4
TOO_NEAR = 2.2
"""A torso this many times the usual size is left to a coarser search."""


class FastTask(BodyTask):
    network: MoDeepFast

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, CROP_PIXELS)
        if self.settings.imagenet and not recipe.init:
            try:
                tensors = load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors"))
            except OSError as error:
                raise InputError(
                    f"Cannot download {IMAGENET_WEIGHTS}. Use init=modeep_fast."
                ) from error
            self.network.trunk.load_state_dict(
                {k: tensors[k] for k in self.network.trunk.state_dict()}
            )
        self._decoys = _decoys(self.settings.nobody, recipe.init) if self.settings.nobody else []

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        examples = []
        for _ in range(size):
            person = self.someone(rng, validation=validation)
            torso, draw = person.torso, 1 if validation else rng.random()
            searching, mistaken = draw < SEARCHING, False
            if self._decoys and draw < SEARCHING + MISTAKEN and rng.random() < 0.5:
                person = self._decoys[rng.integers(len(self._decoys))]
                torso, mistaken = person.torso, not searching
            elif searching:
                neck = torso.neck + torso.size * rng.normal(0, 0.9, 2)
                torso = Torso(neck, torso.size * math.exp(rng.uniform(-0.7, 0.75)))
            elif draw < SEARCHING + MISTAKEN and (place := _nobody(rng, person)):
                torso, mistaken = place, True
            planes, transform, joints, shown = self.crop(
                rng, person, torso, validation=validation, focus=not searching
            )
            scale = math.hypot(*transform[0, :2]) * CROP_TORSOS / CROP_PIXELS
            necks = np.full((MOST_PEOPLE, 3), -999.0)
            for row, other in zip(necks, person.everybody, strict=False):
                if other.size * scale < TOO_NEAR:
                    row[:] = *_cells(moved(transform, other.neck)), math.log(other.size * scale)
            examples.append(
                {
                    "planes": planes,
                    "joints": _cells(np.nan_to_num(joints)),
                    "shown": shown & (not searching and not mistaken),
                    "judged": (np.isfinite(joints[:, 0]) | mistaken) & (not searching),
                    "necks": necks,
                }
            )
        return stacked(examples)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        maps = self.network(batch["planes"])[0].flatten(3)
        line = torch.arange(CROP_PIXELS // STRIDE, device=maps.device, dtype=torch.float32)
        cells = torch.cartesian_prod(line, line).T.flip(0)

        shown, (logits, offsets, in_view) = batch["shown"], maps[:, :-1].split([1, 2, 1], 2)
        wanted = batch["joints"][..., None] - cells
        near = (-wanted.square().sum(2) / (2 * 0.8**2)).clamp(min=-30).softmax(2)
        belief = logits[:, :, 0].log_softmax(2)
        place = masked_mean(-(near * belief).sum(2), shown)
        offset = masked_mean((near * (offsets - wanted).abs().sum(2)).sum(2), shown)
        seen = (belief.exp().detach() * in_view[:, :, 0]).sum(2)
        view = masked_mean(
            binary_cross_entropy_with_logits(seen, shown, reduction="none"), batch["judged"]
        )

        away = batch["necks"][..., :2, None] - cells
        closeness = (-away.square().sum(2) / (2 * 1.2**2)).clamp(min=-30).exp()
        target, neck = closeness.amax(1), maps[:, -1]
        confusion = binary_cross_entropy_with_logits(neck[:, 0], target, reduction="none")
        finding = (confusion * (neck[:, 0].sigmoid() - target).abs()).sum(1).mean()
        misfit = 0.3 * (neck[:, None, 1:3] - away).abs().sum(2)
        misfit = misfit + 2 * (neck[:, None, 3] - batch["necks"][..., 2:]).abs()
        fit = masked_mean(misfit, closeness * (closeness > 0.1))

        missed = (offsets - wanted).norm(dim=2).gather(2, belief.argmax(2, keepdim=True))[..., 0]
        close = missed * STRIDE < 0.24 * CROP_PIXELS / CROP_TORSOS
        return {
            "loss": place + 0.5 * offset + 0.6 * view + 0.25 * finding + 0.5 * fit,
            "elbows": masked_mean(close[:, 3:5], shown[:, 3:5]),
            "wrists": masked_mean(close[:, 5:7], shown[:, 5:7]),
        }


def _decoys(source: Source, init: str | None) -> list[Person]:
    """What a model takes for people in pictures without any, upright and turned."""
    if not init:
        raise InputError("task.nobody needs `init`: the model whose mistakes are to be unlearned.")
    model, decoys = BodyModel(init, "cpu", 1), []
    for number, image in enumerate(tqdm(people_of(source, -1), source.name, disable=None)):
        scale = min(480 / max(image.rgb.shape), 1)
        small = shrink(
            image.rgb, (round(image.rgb.shape[1] * scale), round(image.rgb.shape[0] * scale))
        )
        for rgb in (small, np.ascontiguousarray(np.rot90(small, 1 + number % 3))):
            peaks = [
                p
                for level in LEVELS
                for p in model.search(rgb, model.feature(rgb, None), level, 0.1)
            ]
            for _, torso in sorted(peaks, key=lambda peak: -peak[0])[:5]:
                decoys.append(Person(rgb, None, np.full((9, 2), np.nan), torso, []))
    return decoys


def _nobody(rng: np.random.Generator, person: Person) -> Torso | None:
    """A place that is nobody's neck: anywhere, or close up on a face or a hand."""
    size = person.torso.size * math.exp(rng.uniform(-1.6, 0))
    neck = rng.uniform(0, person.rgb.shape[1::-1])
    if rng.random() < 0.35:
        neck = rng.normal(person.joints[rng.choice([0, 0, 5, 6])], 0.15 * person.torso.size)
    clear = all(
        t.size > 1.3 * TOO_NEAR * size or math.dist(neck, t.neck) > 0.7 * t.size
        for t in person.everybody
    )
    return Torso(neck, size) if clear and np.isfinite(neck).all() else None


def _cells(pixels: np.ndarray) -> np.ndarray:
    return (pixels + 0.5) / STRIDE - 0.5
