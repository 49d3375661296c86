"""Track the hands in a rendered scene, without ROS."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hand_pose_tracking import HandTracker
from hand_pose_tracking.cli.options import add_device, count, progress
from hand_pose_tracking.cli.track import track_to_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("demo.mp4"),
        metavar="OUT",
        help=".mp4, .jsonl, .csv or .mcap (default: demo.mp4)",
    )
    parser.add_argument("--model", default="dense_rnn")
    parser.add_argument("--frames", type=count, default=240)
    parser.add_argument(
        "--bag",
        type=Path,
        metavar="FILE.mcap",
        help="instead, write the scene and its true joints as a bag",
    )
    add_device(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.recordings.rendered import (
        demo_frames,
        demo_recording,
        write_labelled_bag,
    )

    if options.bag:
        write_labelled_bag(options.bag, progress(demo_frames(options.frames), options.frames))
        print(f"Wrote {options.bag}.")
    else:
        tracker = HandTracker(options.model, device=options.device, threads=options.threads)
        track_to_file(demo_recording(options.frames), tracker, None, options.output)
