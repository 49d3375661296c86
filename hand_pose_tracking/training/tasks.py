"""Which task trains which network."""

from importlib import import_module

from hand_pose_tracking.core.errors import unknown
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task

TASKS = {
    "hand_detector": "finding.DetectorTask",
    "hand_locator": "finding.LocatorTask",
    "hand_color_detector": "colour_detector.ColourDetectorTask",
    "hand_keypoints": "colour_keypoints.KeypointsTask",
    "dense_cnn": "hand_stills.StillsTask",
    "paper_cnn": "hand_stills.StillsTask",
    "dense_rnn": "hand_clips.ClipsTask",
    "detection_rnn": "hand_clips.ClipsTask",
    "cascade_rnn": "hand_clips.CascadeTask",
    "modeep": "modeep.MoDeepTask",
    "modeep_fast": "modeep_fast.FastTask",
}


def task_for(recipe: Recipe) -> Task:
    if recipe.network not in TASKS:
        raise unknown("network", recipe.network, TASKS)
    module, kind = TASKS[recipe.network].split(".")
    return getattr(import_module(f"{__package__}.{module}"), kind)(recipe)
