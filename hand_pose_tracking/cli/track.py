"""Track hands and bodies in a bag, a video or a folder of images."""

import logging
from argparse import ArgumentParser, Namespace
from contextlib import closing
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hand_pose_tracking import BodyTracker, HandTracker, InputError, Retargeter, __version__
from hand_pose_tracking.cli.options import (
    add_device,
    add_input,
    count,
    open_input,
    progress,
    share,
)
from hand_pose_tracking.core.files import protect
from hand_pose_tracking.core.skeleton import MEDIAPIPE, UPPER_BODY
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights

if TYPE_CHECKING:
    from hand_pose_tracking.recordings.recording import Recording
    from hand_pose_tracking.recordings.writers import Format

FINDER_WEIGHTS = {
    "detector": "that search a depth image for hands",
    "locator": "that check and centre what is found",
    "color_detector": "that search a colour image for hands",
    "keypoints": "that place a hand's joints in colour",
}
# Each option's name, and that of the tracker's argument. The defaults are the trackers'.
HAND_OPTIONS = {
    name: name for name in ("max_hands", "min_confidence", "min_presence", *FINDER_WEIGHTS)
}
BODY_OPTIONS = {
    "max_bodies": "max_bodies",
    "min_body_confidence": "min_confidence",
    "rotation": "rotation",
}

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    add_outputs(parser)
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="a name or a path; twice for a hand and a body model",
    )
    add_hands(parser)
    bodies = parser.add_argument_group("bodies")
    bodies.add_argument("--max-bodies", type=count, metavar="N")
    bodies.add_argument(
        "--min-body-confidence", type=share, metavar="P", help="that a body needs to be reported"
    )
    bodies.add_argument(
        "--rotation",
        type=int,
        choices=(0, 90, 180, 270),
        help="degrees clockwise that turn the image's people upright",
    )
    add_input(parser)
    add_device(parser)


def add_outputs(parser: ArgumentParser) -> None:
    outputs = parser.add_argument_group("outputs")
    outputs.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="OUT",
        help=".jsonl, .csv, .mcap or .mp4; several are written in one pass",
    )
    outputs.add_argument(
        "--table", type=Path, metavar="FILE.csv", help="a row for each hand and frame"
    )
    outputs.add_argument(
        "--urdf", type=Path, metavar="FILE", help="a robot hand or gripper that follows each hand"
    )
    outputs.add_argument(
        "--tip",
        action="append",
        default=[],
        metavar="FINGER=LINK",
        help="a fingertip of the URDF, where it is not found by itself",
    )


def add_hands(parser: ArgumentParser) -> None:
    hands = parser.add_argument_group("hands")
    hands.add_argument("--max-hands", type=count, metavar="N")
    hands.add_argument(
        "--min-confidence", type=share, metavar="P", help="that a hand needs to be reported"
    )
    hands.add_argument(
        "--min-presence", type=share, metavar="P", help="that a new hand needs to be taken up"
    )
    for name, text in FINDER_WEIGHTS.items():
        hands.add_argument(f"--{name.replace('_', '-')}", metavar="WEIGHTS", help=text)


def run(options: Namespace) -> None:
    outputs = outputs_of(options, options.input, options.camera_info)
    models: dict[str, str] = {}
    for model in options.model:
        kind = "bodies" if open_weights(model).skeleton == UPPER_BODY.name else "hands"
        if kind in models:
            raise InputError(f"{models[kind]} and {model} both track {kind}. Give one.")
        models[kind] = model
    recording = open_input(options)
    used = {
        "hands": recording.has_depth and options.mode != "body",
        "bodies": recording.has_colour and options.mode != "hands",
    }
    for kind, model in models.items():
        if not used[kind]:
            raise InputError(f"{model} tracks {kind}, which this input or --mode does not.")
    if not used["hands"] and (options.table or options.urdf):
        raise InputError("--table and --urdf are for hands, which this input or --mode has not.")
    options.device = pick_device(options.device)
    hands = arguments_of(options, HAND_OPTIONS, models.get("hands")) if used["hands"] else None
    bodies = arguments_of(options, BODY_OPTIONS, models.get("bodies")) if used["bodies"] else None
    track_to_files(recording, hands, bodies, outputs, options)


def arguments_of(options: Namespace, names: dict[str, str], model: str | None) -> dict[str, Any]:
    given = {argument: getattr(options, name) for name, argument in names.items()}
    given |= {"model": model, "device": options.device, "threads": options.threads}
    return {argument: value for argument, value in given.items() if value is not None}


def outputs_of(options: Namespace, *inputs: Path | None) -> dict[Path, "Format"]:
    """Checked before any work is done."""
    from hand_pose_tracking.recordings.text_output import hand_rows
    from hand_pose_tracking.recordings.writers import format_of, spare_recording

    outputs = [(path, format_of(path)) for path in options.output]
    if options.table:
        if options.table.suffix.lower() != ".csv":
            raise InputError(f"Cannot write the table {options.table}. End its name in .csv.")
        outputs.append((options.table, hand_rows))
    if not outputs:
        raise InputError("Give a file to write: -o OUT or --table FILE.csv.")
    if len({path.resolve() for path, _ in outputs}) < len(outputs):
        raise InputError("Two outputs are the same file. Give each its own name.")
    for path, _ in outputs:
        protect(path, options.urdf, *inputs)
        spare_recording(path)
    return dict(outputs)


def track_to_files(
    recording: "Recording",
    hand_arguments: dict[str, Any] | None,
    body_arguments: dict[str, Any] | None,
    outputs: dict[Path, "Format"],
    options: Namespace,
) -> None:
    from hand_pose_tracking.recordings.ahead import read_ahead
    from hand_pose_tracking.recordings.output import Run
    from hand_pose_tracking.recordings.results import track
    from hand_pose_tracking.recordings.summary import Summary
    from hand_pose_tracking.recordings.writers import write_outputs

    hands = HandTracker(**hand_arguments) if hand_arguments else None
    bodies = BodyTracker(**body_arguments) if body_arguments else None
    skeleton, robot = hands.skeleton if hands else MEDIAPIPE, _robot(options)
    if robot and not skeleton.landmarks:
        raise InputError(f"--urdf needs 21 joints, and this model has {len(skeleton.joints)}.")
    record = {
        "version": __version__,
        "input": recording.description,
        "hands": _record(HandTracker, hand_arguments),
        "bodies": _record(BodyTracker, body_arguments),
        "robot": robot and str(robot),
    }
    summary = Summary(hands, expects_colour=recording.has_depth and recording.has_colour)
    about = Run(skeleton, robot.joint_names if robot else (), record)
    with closing(read_ahead(recording.frames())) as decoded:
        frames = progress(decoded, recording.count)
        results = track(frames, hands, bodies, robot, colour_for_hands=options.color)
        write_outputs(outputs, summary.watch(results), about)
    for remark in summary.remarks():
        logger.warning("%s", remark)
    found = [
        f"{summary.counts[name]} with {name}"
        for name, used in (("hands", hands), ("bodies", bodies))
        if used
    ]
    written = " and ".join(map(str, outputs))
    print(f"Wrote {written}: {summary.counts['frames']} frames, {', '.join(found)}.")


def _robot(options: Namespace) -> Retargeter | None:
    if options.tip and not (options.urdf and all("=" in tip for tip in options.tip)):
        raise InputError("Give --tip as FINGER=LINK, together with --urdf.")
    if not options.urdf:
        return None
    robot = Retargeter(options.urdf, tips=dict(tip.split("=", 1) for tip in options.tip))
    logger.info("%s", robot)
    return robot


def _record(tracker: type, given: dict[str, Any] | None) -> dict[str, object] | None:
    """All of a tracker's arguments, with the digest of each file of weights."""
    if not given:
        return None
    arguments = {name: p.default for name, p in signature(tracker).parameters.items()} | given
    for name in arguments.keys() & {"model", *FINDER_WEIGHTS}:
        arguments[f"{name}_sha256"] = open_weights(arguments[name]).digest()
    return arguments
