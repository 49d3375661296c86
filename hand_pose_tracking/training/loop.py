"""The training loop of every model."""

import logging
import os
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
import torch.distributed as group
from safetensors.torch import load_file
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.training import checkpoint
from hand_pose_tracking.training.export import export
from hand_pose_tracking.training.optimizers import Optimizer, learning_rate
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task
from hand_pose_tracking.training.tasks import task_for

VALIDATION_BATCHES = 8
CALIBRATION_IMAGES = 160

logger = logging.getLogger(__name__)


def train(recipe: Recipe, folder: Path, device_name: str = "auto") -> Path:
    """Trains in `folder`, from its checkpoint if it has one, and gives the path of the weights."""
    deadline = time.monotonic() + 60 * (recipe.minutes or np.inf)
    rank, world = int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))
    if recipe.batch % world:
        raise InputError(f"The batch, {recipe.batch}, must be a multiple of {world} processes.")
    device = torch.device(pick_device(device_name))
    if world > 1 and device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)

    torch.manual_seed(recipe.seed)
    task = task_for(recipe)
    network = task.network
    if recipe.init:
        _start_from(network, recipe.init)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    task.prepare(device)
    optimizer = Optimizer(network, recipe)
    saved = folder / "checkpoint.safetensors"
    step = checkpoint.restore(saved, network, optimizer, recipe) if saved.exists() else 0
    epoch_steps = max(task.examples // recipe.batch, 1)
    steps = recipe.steps or (recipe.epochs or 1) * epoch_steps
    if world > 1:
        group.init_process_group("nccl" if device.type == "cuda" else "gloo")

    def losses(seed: list[int], *, validation: bool) -> dict[str, torch.Tensor]:
        batch = task.batch(
            np.random.default_rng(seed), recipe.batch // world, validation=validation
        )
        with torch.autocast(device.type, torch.bfloat16, enabled=recipe.precision == "mixed"):
            return task.losses({key: value.to(device) for key, value in batch.items()})

    board = SummaryWriter(folder, purge_step=step + 1) if rank == 0 else None
    progress = tqdm(
        total=steps, initial=step, desc=recipe.network, unit="step", disable=rank > 0 or None
    )
    out_of_time = False
    while step < steps and not out_of_time:
        network.train()
        figures = losses([recipe.seed, step, rank], validation=False)
        if not figures["loss"].isfinite():
            raise InputError(f"Training diverged at step {step}. Lower the learning rate.")
        figures["loss"].backward()
        out_of_time = time.monotonic() > deadline
        if world > 1:
            out_of_time = _share_gradients(network, out_of_time)
        optimizer.step(learning_rate(recipe, step, steps, epoch_steps))
        step += 1
        progress.update()
        if board and step % 20 == 0:
            progress.set_postfix(_log(board, "train", [figures], step), refresh=False)
        if board and (step % recipe.checkpoint_steps == 0 or step == steps or out_of_time):
            checkpoint.save(saved, network, optimizer, recipe, step)
            if recipe.validation:
                network.eval()
                with torch.no_grad():
                    results = [losses([n], validation=True) for n in range(VALIDATION_BATCHES)]
                logger.info("step %d: %s", step, _log(board, "validation", results, step))
    progress.close()

    path = folder / f"{recipe.network}.safetensors"
    if board:
        board.close()
        images = None
        if recipe.int8 and network.float_from:
            rng = np.random.default_rng(recipe.seed)
            images = task.images(rng, CALIBRATION_IMAGES).numpy()
        export(network, _card(task, recipe, step), path, images)
        if step < steps:
            logger.info("Time is up at step %d of %d. The same command goes on.", step, steps)
    if world > 1:
        group.destroy_process_group()
    return path


def _start_from(network: torch.nn.Module, model: str) -> None:
    own, given = network.state_dict(), load_file(open_weights(model).path)
    fitting = {k: v for k, v in given.items() if k in own and v.shape == own[k].shape}
    if not fitting:
        raise InputError(f"No tensor of {model} fits this network. Check the recipe's `init`.")
    network.load_state_dict(fitting, strict=False)
    logger.info("Took %d of %d tensors from %s.", len(fitting), len(own), model)


def _share_gradients(network: torch.nn.Module, out_of_time: bool) -> bool:
    """Averages the gradients over all processes. All stop as soon as one is out of time."""
    gradients = [p.grad for p in network.parameters() if p.grad is not None]
    flat = torch.cat([*(g.flatten() for g in gradients), gradients[0].new_tensor([out_of_time])])
    group.all_reduce(flat)
    means = (flat[:-1] / group.get_world_size()).split([g.numel() for g in gradients])
    for gradient, mean in zip(gradients, means, strict=True):
        gradient.copy_(mean.view(gradient.shape))
    return bool(flat[-1])


def _log(
    board: SummaryWriter, section: str, results: list[dict[str, torch.Tensor]], step: int
) -> dict[str, float]:
    means = {key: float(np.mean([result[key].item() for result in results])) for key in results[0]}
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
