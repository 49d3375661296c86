"""Time each stage and interface, beside MediaPipe where it is installed."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle, product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.cli.options import add_device, add_report, count, positive, publish
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.skeleton import UPPER_BODY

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
    parser.add_argument("--frames", type=count, default=150, help="of each rendered scene")
    parser.add_argument("--rate", type=positive, default=30.0, help="in Hz, for the topics")
    add_device(parser)
    add_report(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.evaluation import benchmark
    from hand_pose_tracking.evaluation.report import Report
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
    machine = {"device": pick_device(options.device), "threads": options.threads}
    flags = [word for key, value in machine.items() for word in (f"--{key}", str(value))]
    tables: dict[str, Any] = {interface: {} for interface in interfaces}
    if peer:
        tables["peer"] = benchmark.time_peer(peer, options.videos)
    for size, hands in tqdm(list(product(benchmark.SIZES, range(3))), unit="scene", disable=None):
        frames = list(filmed(staged_scene(SCENE_SEED, options.frames, hands), size))
        for model in hand_models + (body_models if options.videos and hands == 1 else []):
            name = f"{model} {size[0]}x{size[1]}" + ("" if is_body[model] else f" hands={hands}")
            if "api" in tables and is_body[model]:
                tables["api"][name] = benchmark.time_bodies(
                    BodyTracker(model, **machine), options.videos, size
                )
            elif "api" in tables:
                tables["api"][name] = benchmark.time_hands(HandTracker(model, **machine), frames)
            # The slower interfaces run with one hand; a video has a size of its own.
            if "command" in tables and hands == 1 and (not is_body[model] or size == (640, 480)):
                source = options.videos[0] if is_body[model] else frames
                tables["command"][name] = benchmark.time_command(source, ["--model", model, *flags])
            if "topics" in tables and hands == 1:
                tables["topics"][name] = _topics(
                    options, frames, model, machine, body=is_body[model]
                )
    report = Report(f"Speed on {machine['device']}, {options.threads} thread", tables)
    for name, rows in tables.items():
        report.table(name, rows, main=True)
    publish(report, options.output)


def _topics(
    options: Namespace, scene: list[Any], model: str, machine: dict[str, Any], *, body: bool
) -> dict[str, float]:
    from hand_pose_tracking.evaluation.benchmark import fitted
    from hand_pose_tracking.recordings.rendered import frame_of
    from hand_pose_tracking.recordings.video import video_frames
    from hand_pose_tracking.ros.pipeline import pipeline, summary

    frames = [frame_of(labelled) for labelled in scene]
    if body:
        colours = cycle(
            fitted(rgb, scene[0].depth.pixels.shape[::-1])
            for _, rgb in video_frames(options.videos[0])
        )
        frames = [replace(frame, depth=None, rgb=next(colours)) for frame in frames]
    settings: dict[str, Any] = machine | {"body_model" if body else "model": model}
    with pipeline(frames[0], "body" if body else "hands", **settings) as nodes:
        return summary(nodes.play(frames, options.rate / 30)["bodies" if body else "hands"])
