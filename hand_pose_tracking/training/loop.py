"""The training loop of every model."""

import hashlib
import logging
import os
import time
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
import torch.distributed as group
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.training import checkpoint
from hand_pose_tracking.training.batches import batches, on_device
from hand_pose_tracking.training.checkpoint import Progress
from hand_pose_tracking.training.export import export
from hand_pose_tracking.training.optimizers import Optimizer, learning_rate
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.start import SHAPE_OPTIONS, shaped_as_start, start_from
from hand_pose_tracking.training.task import Batch, Task
from hand_pose_tracking.training.tasks import task_for

VALIDATION_BATCHES, VALIDATION_BATCH = 8, 128
CALIBRATION_IMAGES = 160

logger = logging.getLogger(__name__)


def train(recipe: Recipe, folder: Path, device_name: str = "auto") -> Path:
    """Trains in `folder`, from its checkpoint if it has one, and gives the path of the weights."""
    began = time.monotonic()
    rank, world = int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))
    if recipe.batch % world:
        raise InputError(f"The batch, {recipe.batch}, must be a multiple of {world} processes.")
    device = torch.device(pick_device(device_name))
    if world > 1 and device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)

    torch.backends.cudnn.benchmark = True
    saved = folder / "checkpoint.safetensors"
    if saved.exists():
        # The start may have been replaced since: the checkpoint knows its own shape.
        stored = checkpoint.facts_of(saved).get("recipe", {}).get("options", {})
        shape = {key: value for key, value in stored.items() if key in SHAPE_OPTIONS}
        recipe = replace(recipe, options=shape | recipe.options)
    else:
        recipe = shaped_as_start(recipe)
    torch.manual_seed(recipe.seed)
    task = task_for(recipe)
    network = task.network
    has_rival = start_from(task, recipe.init) if recipe.init else False
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    task.prepare(device)
    mixed = recipe.precision == "mixed" or (recipe.precision == "auto" and _has_bfloat16(device))

    training_losses = torch.compile(task.losses) if recipe.compile else task.losses

    def losses(batch: Batch, seed: int) -> dict[str, torch.Tensor]:
        torch.manual_seed(seed)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            return (training_losses if network.training else task.losses)(batch)

    @cache
    def held_out(number: int) -> Batch:
        rng, size = np.random.default_rng([number]), min(recipe.batch, VALIDATION_BATCH)
        return on_device(task, task.batch(rng, size, validation=True), device)

    @torch.no_grad()
    def validate() -> dict[str, float]:
        network.eval()
        return _means([losses(held_out(n), n) for n in range(VALIDATION_BATCHES)])

    validates = rank == 0 and bool(recipe.validation or task.validates)
    before = validate() if validates and has_rival else {}
    optimizer, progress = Optimizer(network, recipe), Progress(_digest(recipe.data, folder))
    if saved.exists():
        progress = checkpoint.restore(saved, network, optimizer, recipe, progress.data)
    epoch_steps = max(task.examples // recipe.batch, 1)
    steps, earlier = recipe.steps or (recipe.epochs or 0) * epoch_steps, progress.minutes
    if world > 1:
        group.init_process_group("nccl" if device.type == "cuda" else "gloo")

    def done() -> float:
        return progress.step / steps if steps else progress.minutes / (recipe.minutes or 1)

    board = SummaryWriter(folder, purge_step=progress.step + 1) if rank == 0 else None
    bar = tqdm(None, recipe.network, steps or None, initial=progress.step, disable=rank > 0 or None)
    stream, over = batches(task, recipe, progress.step, rank, world, device), done() >= 1
    while not over:
        batch = next(stream)
        task.train()
        figures = losses(batch, hash((recipe.seed, progress.step, rank)))
        figures["loss"].backward()
        rate, minutes = (
            learning_rate(recipe, progress.step, done(), epoch_steps),
            (time.monotonic() - began) / 60,
        )
        if world > 1:
            minutes = _share_gradients(network, minutes)
        optimizer.step(rate)
        progress.step, progress.minutes = progress.step + 1, earlier + minutes
        over = done() >= 1 or minutes > (recipe.minutes or np.inf)
        bar.update()
        logs, saves = progress.step % 20 == 0, progress.step % recipe.checkpoint_steps == 0 or over
        # Not at every step: reading a number makes a GPU wait.
        if (logs or saves) and not figures["loss"].isfinite():
            raise InputError(f"Training diverged by step {progress.step}. Lower the learning rate.")
        if board and logs:
            bar.set_postfix(_log(board, "train", _means([figures]), progress.step), refresh=False)
        if board and saves:
            checkpoint.save(saved, network, optimizer, recipe, progress)
            if validates:
                scores = _log(board, "validation", validate(), progress.step)
                logger.info("step %d: %s", progress.step, scores)
    bar.close()
    del stream  # and with it the workers
    if world > 1:
        group.destroy_process_group()

    path = folder / f"{recipe.network}.safetensors"
    if board:
        board.close()
        if done() < 1:
            logger.info(
                "Time is up at step %d of %d. The same command goes on.", progress.step, steps
            )
        if "mm" in before:
            _compare(before["mm"], validate()["mm"], recipe)
        inputs = None
        if recipe.int8 and network.float_from:
            inputs = task.inputs(np.random.default_rng(recipe.seed), CALIBRATION_IMAGES)
        export(network, _card(task, recipe, progress.step), path, inputs)
    return path


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is many times slower than full precision."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _digest(data: Source, folder: Path) -> str | None:
    return data.path and hashlib.sha256(repr(data.files(without=folder)).encode()).hexdigest()


def _compare(before: float, after: float, recipe: Recipe) -> None:
    verdict = f"Error on held-out data: {before:.2f} mm before, {after:.2f} mm after."
    if after > before:
        raise InputError(
            f"{verdict} {recipe.init} is better, so no weights were written. "
            "Train for longer or on more data, or lower learning_rate."
        )
    logger.info(verdict)


def _share_gradients(network: torch.nn.Module, minutes: float) -> float:
    """Averages the gradients over all processes, and their clocks, so that all stop together."""
    gradients = [p.grad for p in network.parameters() if p.grad is not None]
    flat = torch.cat([*(g.flatten() for g in gradients), gradients[0].new_tensor([minutes])])
    group.all_reduce(flat)
    means = (flat[:-1] / group.get_world_size()).split([g.numel() for g in gradients])
    for gradient, mean in zip(gradients, means, strict=True):
        gradient.copy_(mean.view(gradient.shape))
    return float(flat[-1]) / group.get_world_size()


def _means(results: list[dict[str, torch.Tensor]]) -> dict[str, float]:
    return {key: float(np.mean([result[key].item() for result in results])) for key in results[0]}


def _log(
    board: SummaryWriter, section: str, means: dict[str, float], step: int
) -> dict[str, float]:
    for key, value in means.items():
        board.add_scalar(f"{section}/{key}", value, step)
    return {key: float(f"{value:.4g}") for key, value in means.items()}


def _card(task: Task, recipe: Recipe, step: int) -> dict[str, object]:
    return {
        "network": recipe.network,
        "options": task.options,
        "skeleton": task.skeleton,
        "preprocessing": task.preprocessing,
        "recipe": asdict(recipe) | {"steps_done": step},
    }
