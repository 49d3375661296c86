"""Track the hands in a rendered scene, without ROS. By default into demo.mp4."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hand_pose_tracking import InputError
from hand_pose_tracking.cli import track
from hand_pose_tracking.cli.options import add_device, count, progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="a name or a path")
    parser.add_argument("--frames", type=count, default=240)
    parser.add_argument(
        "--bag",
        type=Path,
        metavar="FILE.mcap",
        help="instead, write the scene and its true joints as a bag",
    )
    track.add_outputs(parser)
    track.add_hands(parser)
    add_device(parser)
    parser.set_defaults(color=True)


def run(options: Namespace) -> None:
    from hand_pose_tracking.recordings.rendered import (
        demo_frames,
        demo_recording,
        write_labelled_bag,
    )

    if options.bag:
        if options.output or options.table:
            raise InputError("--bag writes the scene and tracks nothing. Leave out -o and --table.")
        write_labelled_bag(options.bag, progress(demo_frames(options.frames), options.frames))
        print(f"Wrote {options.bag}.")
        return
    if not options.output and not options.table:
        options.output = [Path("demo.mp4")]
    outputs = track.outputs_of(options)
    hands = track.arguments_of(options, track.HAND_OPTIONS, options.model)
    track.track_to_files(demo_recording(options.frames), hands, None, outputs, options)
