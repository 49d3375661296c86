"""Trains `modeep_fast`: the joints of the person in focus, and where everybody's neck is."""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hand_pose_tracking.body.crop import COLOUR_SPREAD, MEAN_COLOUR
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.networks.blazepose import BlazePose
from hand_pose_tracking.networks.mobilenet import IMAGENET_WEIGHTS
from hand_pose_tracking.networks.modeep_fast import MoDeepFast
from hand_pose_tracking.training.body_data import BodyTask
from hand_pose_tracking.training.body_pictures import pictures_of
from hand_pose_tracking.training.body_render import Renderer, looks
from hand_pose_tracking.training.body_scenes import (
    CROP_PIXELS,
    FOCUS,
    USUAL_TORSO,
    SceneMaker,
    Scenes,
)
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, masked_mean

STRIDE = 8
FOUND_SIZES = (0.4, 2.3)
"""Torsos beyond these multiples of the usual size are left to a search at another scale."""
RIGHT_WITHIN = 0.3
"""Torso heights. A joint's confidence is trained as the chance that it is in view and this near."""
HIDDEN_WEIGHT, UNLABELLED_WEIGHT = 0.3, 0.1
"""Of the place of a joint that is out of sight, and of a picture's parts that may hold anybody."""


class FastTask(BodyTask):
    network: MoDeepFast

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe, CROP_PIXELS)
        motion, self._fresh = self.settings.motion, not recipe.init
        if motion.feature not in ("magnitude", "none"):
            raise InputError("modeep_fast's motion feature is magnitude or none. Others: modeep.")
        sets = [pictures_of(source, motion, every) for source, _, every in self.sources]
        self._makers = [SceneMaker(sets, [share for _, share, _ in self.sources])]
        self._pictures = [[picture for each in sets for picture in each]]
        if recipe.validation:
            self._pictures.append(pictures_of(recipe.validation, motion))
            self._makers.append(SceneMaker(self._pictures[1:], [1]))
        self.examples = len(self._makers[0])

    def prepare(self, device: torch.device) -> None:
        self._device = device
        self._renderers = [Renderer(pictures, device) for pictures in self._pictures]
        del self._pictures
        if self._fresh:
            self._start_trunk()

    def _start_trunk(self) -> None:
        trunk, published = self.network.trunk, self.settings.blazepose
        if isinstance(trunk, BlazePose):
            if published:
                images = self.images(np.random.default_rng(0), 32)[:, :3].to(self._device)
                mean, spread = torch.tensor(MEAN_COLOUR) / 255, COLOUR_SPREAD / 255
                trunk.start_from(Path(published).expanduser(), images, mean, spread)
        elif self.settings.imagenet:
            try:
                tensors = load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors"))
            except OSError as error:
                raise InputError(f"Cannot download {IMAGENET_WEIGHTS}.") from error
            trunk.load_state_dict({name: tensors[name] for name in trunk.state_dict()})

    def batch(self, rng: np.random.Generator, size: int, *, validation: bool) -> Batch:
        variety, still = (0, 0) if validation else (self.settings.variety, self.settings.still)
        plan = self._makers[validation].scenes(rng, size, variety)
        return self._drawn(self._renderers[validation], plan | looks(rng, size, variety, still))

    @torch.no_grad()
    def _drawn(self, renderer: Renderer, plan: Scenes) -> Batch:
        scenes = _sent(plan, self._device)
        with torch.autocast(self._device.type, enabled=False):
            planes, shown = renderer.draw(scenes)
            if not self.options["motion_channels"]:
                planes = planes[:, [0, 1, 2, 4]]
            return {"planes": planes} | _targets(scenes, shown)

    def images(self, rng: np.random.Generator, size: int) -> Tensor:
        """In their own colours: sharpening and noise would widen the 8-bit ranges for nothing."""
        plan = self._makers[0].scenes(rng, size, self.settings.variety) | looks(rng, size, 0, 0)
        return self._drawn(self._renderers[0], plan)["planes"].cpu().contiguous()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        maps = self.network(batch["planes"])[0].flatten(3)
        line = torch.arange(CROP_PIXELS // STRIDE, device=maps.device, dtype=torch.float32)
        cells = torch.cartesian_prod(line, line).T.flip(0)

        shown, (logits, offsets, in_view) = batch["shown"], maps[:, :-1].split([1, 2, 1], 2)
        wanted = batch["joints"][..., None] - cells
        near = (-wanted.square().sum(2) / (2 * 0.8**2)).clamp(min=-30).softmax(2)
        belief = logits[:, :, 0].log_softmax(2)
        place = masked_mean(-(near * belief).sum(2), batch["placed"])
        offset = masked_mean((near * (offsets - wanted).abs().sum(2)).sum(2), batch["placed"])
        missed = (offsets - wanted).norm(dim=2).gather(2, belief.argmax(2, keepdim=True))[..., 0]
        missed = missed.detach() * STRIDE / batch["size"][:, None]
        seen = (belief.exp().detach() * in_view[:, :, 0]).sum(2)
        right = shown * (missed < RIGHT_WITHIN)
        doubt = binary_cross_entropy_with_logits(seen, right, reduction="none")
        view = masked_mean(doubt, batch["scored"])

        away, neck = batch["necks"][..., :2, None] - cells, maps[:, -1]
        closeness = (-away.square().sum(2) / (2 * 1.2**2)).clamp(min=-30).exp()
        closeness, sizes = closeness * batch["found"][..., None], batch["necks"][..., 2:]
        target, nearest = closeness.max(1, keepdim=True)
        focal = binary_cross_entropy_with_logits(neck[:, 0], target[:, 0], reduction="none")
        focal = focal * (neck[:, 0].sigmoid() - target[:, 0]).abs()
        finding = (focal * batch["labelled"]).sum(1).mean()
        error = 0.3 * (neck[:, None, 1:3] - away).abs().sum(2)
        error = error + 2 * (neck[:, None, 3] - sizes).abs()
        torso = masked_mean(error.gather(1, nearest), target * (target > 0.1))

        return {
            "loss": place + 0.5 * offset + 0.8 * view + 0.5 * finding + 0.5 * torso,
            "place": place,
            "finding": finding,
            "elbows": masked_mean(missed[:, 3:5] < 0.24, shown[:, 3:5]),
            "wrists": masked_mean(missed[:, 5:7] < 0.24, shown[:, 5:7]),
        }


def _sent(scenes: Scenes, device: torch.device) -> Batch:
    """In one copy, which does not wait for the device. Its whole numbers are exact as floats."""
    columns = [values.reshape(len(values), -1) for values in scenes.values()]
    table = torch.from_numpy(np.hstack(columns, dtype=np.float32))
    table = (table.pin_memory() if device.type == "cuda" else table).to(device, non_blocking=True)
    parts = table.split([column.shape[1] for column in columns], 1)
    kinds = {"f": torch.float32, "i": torch.long, "b": torch.bool}
    return {
        key: part.reshape(values.shape).to(kinds[values.dtype.kind])
        for (key, values), part in zip(scenes.items(), parts, strict=True)
    }


def _targets(scenes: Batch, shown: Tensor) -> Batch:
    """`shown` is how much of each layer is in each pixel. Places are in cells."""
    rows, meant = torch.arange(len(shown), device=shown.device), scenes["meant"]

    def in_sight(points: Tensor) -> Tensor:
        """Of points (B, 2, N, 2), each in its own layer."""
        x, y = points.nan_to_num().round().long().clamp(0, CROP_PIXELS - 1).unbind(-1)
        return _in_crop(points) & (shown.flatten(2).gather(2, y * CROP_PIXELS + x) > 0.5)

    necks, sizes = scenes["torsos"][..., :2], scenes["torsos"][..., 2] / USUAL_TORSO
    visible = in_sight(necks).flatten(1)
    necks, sizes = necks.flatten(1, 2), sizes.flatten(1)
    found = visible & (sizes > FOUND_SIZES[0]) & (sizes < FOUND_SIZES[1])

    line = (torch.arange(CROP_PIXELS // STRIDE, device=shown.device) + 0.5) * STRIDE - 0.5
    apart = (necks[:, :, None] - torch.cartesian_prod(line, line).flip(1)).norm(dim=3)
    layers = torch.nn.functional.avg_pool2d(shown, STRIDE).flatten(2)
    unlabelled = (layers * ~scenes["complete"][..., None]).sum(1)
    labelled = 1 - (1 - UNLABELLED_WEIGHT) * unlabelled
    labelled = labelled * ~((apart < 24) & (visible & (sizes < 3))[..., None]).any(1)
    around = (apart < 0.7 * USUAL_TORSO * sizes[..., None]) & found[..., None]
    labelled = torch.maximum(labelled, around.any(1))

    joints = scenes["joints"][rows, meant]
    neck = scenes["joints"][:, :, 1:3].mean(2, keepdim=True)
    focused = (scenes["focused"] & in_sight(neck)[rows, meant, 0])[:, None]
    seen = (in_sight(scenes["joints"]) & scenes["inside"])[rows, meant] & focused
    from_focus = torch.hypot(necks[..., 0] - FOCUS[0], necks[..., 1] - FOCUS[1])
    somebody = (visible & (sizes < 3) & (from_focus < 0.7 * USUAL_TORSO)).any(1)
    nobody = ~(somebody | scenes["searching"] | scenes["focused"])
    return {
        "joints": _cells(joints.nan_to_num()),
        "size": scenes["size"][rows, meant],
        "shown": seen.float(),
        "placed": torch.maximum(seen, HIDDEN_WEIGHT * (_in_crop(joints) & focused)),
        "scored": ((scenes["known"] & focused) | nobody[:, None]).float(),
        "necks": torch.cat([_cells(necks), sizes.clamp(min=0.1).log()[..., None]], 2),
        "found": found.float(),
        "labelled": labelled,
    }


def _in_crop(points: Tensor) -> Tensor:
    return ((points > -1) & (points < CROP_PIXELS)).all(-1)


def _cells(pixels: Tensor) -> Tensor:
    return (pixels + 0.5) / STRIDE - 0.5
