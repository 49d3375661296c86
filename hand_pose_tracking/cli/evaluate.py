"""Score a model or a predictions file, and write a report."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from hand_pose_tracking import BodyTracker, Hand, HandTracker, InputError
from hand_pose_tracking.cli.options import add_data, add_device, progress, publish, source_of
from hand_pose_tracking.core.images import DepthImage

if TYPE_CHECKING:
    from hand_pose_tracking.datasets.source import Source
    from hand_pose_tracking.evaluation.hand_scores import HandScores
    from hand_pose_tracking.evaluation.report import Report

CHECKS = ("fingerspelling", "real_hands", "at_work", "steadiness", "confidence")
FOR_TRAINING_ONLY = {"taught", "shapes"}


def add_arguments(parser: ArgumentParser) -> None:
    add_data(
        parser,
        "hands: nyu, icvl, msra, bag, rendered_motion, rendered_clips, "
        "fingerspelling, real_hands, at_work, steadiness, confidence; "
        "bodies: flic, jhmdb, lsp, coco, nobody, real_bodies",
    )
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--model", help="a name or a path (default: dense_rnn or modeep_fast)")
    subject.add_argument(
        "--predictions",
        type=Path,
        metavar="FILE",
        help="u v d text, track's .jsonl, or FLIC's .mat",
    )
    parser.add_argument(
        "--via",
        choices=("api", "nodes", "running-nodes"),
        default="api",
        help="hands: replay through nodes that it starts, or that run already",
    )
    parser.add_argument("--no-torso", action="store_true", help="bodies: find the people too")
    add_device(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.core.errors import unknown
    from hand_pose_tracking.datasets import bodies, sources
    from hand_pose_tracking.evaluation.report import hand_report

    source = source_of(options)
    of_bodies = [*(bodies.READERS.keys() - FOR_TRAINING_ONLY), "real_bodies"]
    if source.name not in (names := (*sources.NAMES, *of_bodies, *CHECKS)):
        raise unknown("data set", source.name, names)
    if options.via != "api" and (options.predictions or source.name not in sources.NAMES):
        raise InputError("--via is for a model on labelled hand data.")
    options.model = options.model or ("modeep_fast" if source.name in of_bodies else "dense_rnn")
    title = f"{Path(options.predictions or options.model).name} on {source.name}"
    if source.name in of_bodies:
        report = _bodies(options, source, title)
    elif source.name in CHECKS:
        report = _checks(options, source, title)
    else:
        report = hand_report(
            title, _predictions(options, source) if options.predictions else _hands(options, source)
        )
    publish(report, options.output)


def _predictions(options: Namespace, source: "Source") -> "HandScores":
    from hand_pose_tracking.datasets import published, sources
    from hand_pose_tracking.evaluation.hand_scores import score
    from hand_pose_tracking.evaluation.predictors import from_jsonl, score_table

    if options.predictions.suffix == ".jsonl":
        skeleton = sources.skeleton_of(source)
        return score(
            progress(sources.frames_of(source)), from_jsonl(options.predictions, skeleton), skeleton
        )
    if source.name not in published.READERS:
        raise InputError(f"Predictions for {source.name} must be the .jsonl of `hand-pose track`.")
    return score_table(options.predictions, published.READERS[source.name](source), source.frames)


def _hands(options: Namespace, source: "Source") -> "HandScores":
    from hand_pose_tracking.datasets.sources import frames_of, skeleton_of
    from hand_pose_tracking.evaluation.hand_scores import score
    from hand_pose_tracking.evaluation.predictors import blind

    skeleton, frames = skeleton_of(source), iter(progress(frames_of(source), source.frames))
    if options.via == "api":
        tracker = HandTracker(options.model, device=options.device, threads=options.threads)
        predict = blind(
            lambda d, stamp: tracker.update(d.pixels, d.camera, stamp, unit=d.unit), skeleton
        )
        return score(frames, predict, skeleton)

    from hand_pose_tracking.core.frame import NANOSECONDS, Frame
    from hand_pose_tracking.evaluation.pipeline import pipeline
    from hand_pose_tracking.recordings.messages import hands_of

    def through_nodes(depth: DepthImage, stamp: float) -> list[Hand]:
        reply = nodes.exchange(Frame(round(stamp * NANOSECONDS), depth=depth))
        return hands_of(reply["hands"]) if reply else []

    first = next(frames)
    settings = {"model": options.model, "device": options.device, "threads": options.threads}
    with pipeline(
        Frame(round(first.stamp * NANOSECONDS), depth=first.depth),
        start=options.via == "nodes",
        **settings,
    ) as nodes:
        return score(chain([first], frames), blind(through_nodes, skeleton), skeleton)


def _checks(options: Namespace, source: "Source", title: str) -> "Report":
    from hand_pose_tracking.evaluation.at_work import at_work_checks
    from hand_pose_tracking.evaluation.confidence import confidence_check
    from hand_pose_tracking.evaluation.real_hands import finger_score, real_checks
    from hand_pose_tracking.evaluation.report import checks_report
    from hand_pose_tracking.evaluation.steadiness import steadiness

    if options.predictions:
        raise InputError(f"{source.name} scores a model, not --predictions.")
    tracker = HandTracker(options.model, device=options.device, threads=options.threads)
    checks = {
        "real_hands": lambda: real_checks(tracker, source.folder),
        "at_work": lambda: at_work_checks(tracker, source.folder),
        "fingerspelling": lambda: {"finger_score": finger_score(tracker, source.folder)},
        "steadiness": lambda: {"steadiness": steadiness(tracker)},
        "confidence": lambda: {"confidence": confidence_check(tracker)},
    }
    return checks_report(title, checks[source.name]())


def _bodies(options: Namespace, source: "Source", title: str) -> "Report":
    from hand_pose_tracking.datasets.bodies import flic_labels, people_of
    from hand_pose_tracking.evaluation.body_scores import (
        coco_score,
        false_alarms,
        score_bodies,
        score_flic_file,
    )
    from hand_pose_tracking.evaluation.real_bodies import real_body_checks
    from hand_pose_tracking.evaluation.report import body_report, checks_report

    if options.predictions:
        if source.name != "flic":
            raise InputError("Among the body sets, only flic has a format for --predictions.")
        return body_report(
            title, score_flic_file(options.predictions, flic_labels(source.folder, source.split)[1])
        )
    tracker = BodyTracker(options.model, device=options.device, threads=options.threads)
    if source.name == "real_bodies":
        return checks_report(title, real_body_checks(tracker, source.folder))
    images = progress(people_of(source, tracker.meter.settings.offset))
    if source.name == "coco":
        return body_report(title, coco_score(images, tracker))
    if source.name == "nobody":
        return checks_report(title, {"nobody": false_alarms(images, tracker)})
    return body_report(
        title,
        score_bodies(images, tracker, torso_given=not options.no_torso, swap=source.name == "flic"),
    )
