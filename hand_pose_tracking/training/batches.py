"""A run's batches: made by worker processes, and replayed where making them is the slow part."""

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Batch, Task

REPLAYED_BATCHES = 192


class _Fresh(Dataset):
    def __init__(self, task: Task, size: int, seed: int, rank: int) -> None:
        self._task, self._size, self._seed, self._rank = task, size, seed, rank

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self._seed, number, self._rank])
        return self._task.batch(rng, self._size, validation=False)


def on_device(task: Task, batch: Batch, device: torch.device) -> Batch:
    return task.received({key: value.to(device, non_blocking=True) for key, value in batch.items()})


def batches(
    task: Task, recipe: Recipe, first_step: int, rank: int, world: int, device: torch.device
) -> Iterator[Batch]:
    """The batch of a step depends on neither the number of workers nor the step of a restart.

    With `reuse`, a fresh batch is made every so many steps, and each step draws from the latest.
    """
    size, reuse = recipe.batch // world, recipe.reuse
    number = first_step if reuse == 1 else max(first_step // reuse - REPLAYED_BATCHES + 1, 0)
    loader = DataLoader(
        _Fresh(task, size, recipe.seed, rank),
        batch_size=None,
        sampler=count(number),
        num_workers=recipe.workers,
        worker_init_fn=lambda _: cv2.setNumThreads(0),
        multiprocessing_context="fork" if recipe.workers else None,
        generator=torch.Generator(),
        pin_memory=device.type == "cuda" and recipe.workers > 0,
    )
    fresh = (on_device(task, batch, device) for batch in loader)
    if reuse == 1:
        yield from fresh
    store: Batch = {}
    generator = torch.Generator(device)
    for step in count(first_step):
        while number <= step // reuse:
            for key, values in next(fresh).items():
                if key not in store:
                    store[key] = values.new_empty(REPLAYED_BATCHES * size, *values.shape[1:])
                store[key][number % REPLAYED_BATCHES * size :][:size] = values
            number += 1
        generator.manual_seed(hash((recipe.seed, step, rank)))
        filled = min(number, REPLAYED_BATCHES) * size
        rows = torch.randint(filled, (size,), generator=generator, device=device)
        yield {key: values[rows] for key, values in store.items()}
