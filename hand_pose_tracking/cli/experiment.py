"""Run one of the two papers' experiments."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hand_pose_tracking import BodyTracker, InputError
from hand_pose_tracking.cli.options import add_data, count, progress, publish, source_of

if TYPE_CHECKING:
    from hand_pose_tracking.datasets.source import Source
    from hand_pose_tracking.evaluation.report import Report

# Changes to the recipe `modeep_motion`, which has flow magnitude at an offset of -3.
MOTION_VARIANTS = {
    "colour alone": ["task.motion.feature=none"],
    "frame pair": ["task.motion.feature=pair"],
    "difference": ["task.motion.feature=difference"],
    "flow vectors": ["task.motion.feature=flow"],
    "flow magnitude": [],
    "magnitude without colour": ["options.colour=false"],
    "magnitude, offset -1": ["task.motion.offset=-1"],
    "magnitude, offset -10": ["task.motion.offset=-10"],
    "magnitude, compensated": ["task.motion.compensate=true"],
    "colour alone, another seed": ["task.motion.feature=none", "seed=1"],
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", choices=("stages", "occlusion", "motion"))
    add_data(
        parser,
        "stages and occlusion: hand data in sequence, such as rendered_motion; motion: jhmdb",
    )
    parser.add_argument(
        "--model",
        action="append",
        help="in place of the shipped ones, several for occlusion; motion then trains nothing",
    )
    parser.add_argument("--steps", type=count, help="of each training run of `motion`")


def run(options: Namespace) -> None:
    if options.name != "occlusion" and len(options.model or ()) > 1:
        raise InputError(f"--model is given twice, and {options.name} takes one. Give it once.")
    publish(_motion(options) if options.name == "motion" else _hands(options), options.output)


def _hands(options: Namespace) -> "Report":
    from hand_pose_tracking.datasets.sources import frames_of, skeleton_of
    from hand_pose_tracking.evaluation.hand_experiments import MODELS, cascade_stages, occlusion

    source = source_of(options)
    skeleton, frames = skeleton_of(source), progress(frames_of(source), source.frames)
    if options.name == "stages":
        return cascade_stages(frames, skeleton, *options.model or ())
    return occlusion(frames, skeleton, options.model or MODELS)


def _motion(options: Namespace) -> "Report":
    from hand_pose_tracking.evaluation.body_scores import motion_ablation
    from hand_pose_tracking.evaluation.report import Report

    source = source_of(options)
    if options.model:
        results = motion_ablation(source, BodyTracker(options.model[0]))
    else:
        results = _trained_variants(options, source)
    report = Report(f"Motion features on {source.name}", {"runs": results})
    report.table(
        "Correct within 0.2 (%)",
        {name: run["within_0.2"] for name, run in results.items()},
        main=True,
    )
    lines = {name: run["curves"]["wrist"] for name, run in results.items()}
    thresholds = next(iter(results.values()))["curves"]["thresholds"]
    report.curves(
        "motion", thresholds, lines, ("distance over torso diagonal", "wrists correct (%)")
    )
    return report


def _trained_variants(options: Namespace, source: "Source") -> dict[str, Any]:
    """Runs that are finished are not trained again, so the experiment can be taken up again."""
    from hand_pose_tracking.datasets.bodies import people_of
    from hand_pose_tracking.evaluation.body_scores import score_bodies
    from hand_pose_tracking.training.loop import train
    from hand_pose_tracking.training.recipe import read_recipe

    results = {}
    for number, (name, changes) in enumerate(MOTION_VARIANTS.items()):
        recipe = read_recipe("modeep_motion", changes)
        recipe = replace(
            recipe, data=replace(source, split="train"), steps=options.steps or recipe.steps
        )
        tracker = BodyTracker(train(recipe, Path(options.output, f"run_{number}")))
        images = progress(people_of(source, tracker.meter.settings.offset))
        results[name] = score_bodies(images, tracker, torso_given=True, swap=False)
    return results
