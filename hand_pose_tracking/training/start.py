"""The weights that a run starts from."""

import logging
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task

SHAPE_OPTIONS = ("width", "size", "presence", "keypoints", "correction", "trunk")

logger = logging.getLogger(__name__)


def shaped_as_start(recipe: Recipe) -> Recipe:
    """With those options of `init` that decide whether its tensors fit."""
    if not recipe.init or recipe.init.endswith(".tflite"):
        return recipe
    start = open_weights(recipe.init)
    if recipe.network not in (start.network, start.network.replace("_cnn", "_rnn")):
        return recipe
    options = {key: value for key, value in start.options.items() if key in SHAPE_OPTIONS}
    return replace(recipe, options=options | recipe.options)


def start_from(task: Task, model: str) -> bool:
    """Gives whether the start is a whole model for the task, which the result has to beat."""
    if model.endswith(".tflite"):
        from hand_pose_tracking.networks import tflite

        tflite.start_from(task.network.get_submodule("trunk"), Path(model).expanduser())
        return False
    weights = open_weights(model)
    own, given = task.network.state_dict(), load_file(weights.path)
    same_joints = weights.skeleton == task.skeleton
    fitting = {
        name: tensor
        for name, tensor in given.items()
        if name in own
        and tensor.shape == own[name].shape
        and (same_joints or not name.startswith("subspace."))
    }
    if not fitting:
        raise InputError(f"No tensor of {model} fits this network. Check the recipe's `init`.")
    task.network.load_state_dict(fitting, strict=False)
    logger.info("Took %d of %d tensors from %s.", len(fitting), len(own), model)
    return same_joints and len(fitting) == len(own)
