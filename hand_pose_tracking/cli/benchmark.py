"""Time each stage and interface, beside MediaPipe where it is installed."""

import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from hand_pose_tracking import InputError
from hand_pose_tracking.cli.options import add_device, add_report, count, positive, publish
from hand_pose_tracking.core.skeleton import UPPER_BODY
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights

if TYPE_CHECKING:
    from hand_pose_tracking.core.frame import Frame

MODELS = ("dense_rnn", "detection_rnn", "cascade_rnn", "modeep_fast", "modeep")
INTERFACES = ("api", "command", "topics")
SCENE_SEED = 11


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", action="append", help="default: every shipped model")
    parser.add_argument(
        "--via", action="append", choices=INTERFACES, help="default: all, topics only with ROS"
    )
    parser.add_argument(
        "--videos",
        type=Path,
        nargs="+",
        default=[],
        help="of a person, for body models and MediaPipe",
    )
    parser.add_argument(
        "--peer", metavar="PYTHON", help="an interpreter that has mediapipe==0.10.14"
    )
    parser.add_argument(
        "--clip",
        type=Path,
        metavar="FOLDER",
        help="time hands on this clip of `evaluate at_work` instead, with and without colour",
    )
    parser.add_argument("--frames", type=count, default=150, help="of each rendered scene")
    parser.add_argument("--rate", type=positive, default=30.0, help="the camera's, in Hz")
    add_device(parser)
    add_report(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.evaluation.report import Report

    machine = {"device": pick_device(options.device), "threads": options.threads}
    tables = (_on_clip if options.clip else _on_scenes)(options, machine)
    report = Report(f"Speed on {machine['device']}, {options.threads} thread", tables)
    for name, rows in tables.items():
        report.table(name, rows, main=True)
    publish(report, options.output)


def _on_clip(options: Namespace, machine: dict[str, Any]) -> dict[str, Any]:
    from hand_pose_tracking.evaluation import benchmark
    from hand_pose_tracking.evaluation.at_work import Clip

    clip, rows = Clip(options.clip), {}
    for model, colour in product(options.model or MODELS[:1], (True, False)):
        name = f"{model} {'with colour' if colour else 'from depth'}"
        rows[name] = benchmark.time_clip(clip, model, machine, colour=colour)
    if options.peer:
        rows |= benchmark.time_peer(
            options.peer, [options.clip / "color" / "%04d.jpg"] * benchmark.REPEATS
        )
    return {"api": rows}


def _on_scenes(options: Namespace, machine: dict[str, Any]) -> dict[str, Any]:
    from hand_pose_tracking.evaluation import benchmark
    from hand_pose_tracking.recordings.rendered import frame_of
    from hand_pose_tracking.synthetic.staged import filmed, staged_scene

    is_body = {
        model: open_weights(model).skeleton == UPPER_BODY.name for model in options.model or MODELS
    }
    hand_models, body_models = (
        [m for m, body in is_body.items() if body == wanted] for wanted in (False, True)
    )
    if not options.videos and (options.peer or (options.model and body_models)):
        raise InputError("Body models and MediaPipe need colour: give --videos of a person.")
    peer = options.peer or (options.videos and find_spec("mediapipe") and sys.executable)
    interfaces = options.via or INTERFACES[: 3 if find_spec("hand_pose_tracking.msg") else 2]
    tables: dict[str, Any] = {interface: {} for interface in interfaces}
    if peer:
        tables["peer"] = benchmark.time_peer(peer, options.videos)
    timers = {"api": benchmark.time_api, "command": benchmark.time_command, "topics": _time_topics}
    scenes = list(product(benchmark.SIZES, [0, 1, 2] * bool(hand_models) + [None]))
    for size, hands in tqdm(scenes, unit="scene", disable=None):
        name = f"{size[0]}x{size[1]}"
        if hands is not None:
            scene = staged_scene(SCENE_SEED, options.frames, hands, options.rate)
            frames = [frame_of(frame) for frame in filmed(scene, size, options.rate)]
            models, name = hand_models, f"{name} hands={hands}"
        elif options.videos and body_models:
            models, frames = (
                body_models,
                benchmark.filmed_person(options.videos, size, options.rate),
            )
        else:
            continue
        for model, interface in product(models, interfaces):
            tables[interface][f"{model} {name}"] = timers[interface](frames, model, machine)
    return tables


def _time_topics(frames: list["Frame"], model: str, machine: dict[str, Any]) -> dict[str, float]:
    from hand_pose_tracking.evaluation.pipeline import pipeline, summary

    mode, topic, key = (
        ("hands", "hands", "model") if frames[0].depth else ("body", "bodies", "body_model")
    )
    settings: dict[str, Any] = machine | {key: model}
    with pipeline(frames[0], mode, use_sim_time=False, **settings) as nodes:
        return summary(nodes.play(frames)[topic]) | dict(sorted(nodes.work.items()))
