"""Publish a bag, a video or a folder of images as a camera would, with /clock."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from signal import SIG_IGN, SIGINT, SIGTERM, signal

from hand_pose_tracking.cli.options import add_input, open_input, positive, progress


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("input", type=Path, nargs="?", metavar="INPUT")
    source.add_argument("--demo", action="store_true", help="a rendered scene instead")
    parser.add_argument("--speed", type=positive, default=1.0, help="2 is twice as fast")
    parser.add_argument("--loop", action="store_true")
    parser.add_argument(
        "--wait",
        type=positive,
        default=10.0,
        metavar="SECONDS",
        help="at most, for a subscriber (default: 10)",
    )
    add_input(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.ros.player import replay

    with suppress(KeyboardInterrupt):  # the usual way to end it
        if options.demo:
            from hand_pose_tracking.recordings.rendered import demo_recording

            recording = demo_recording()
        else:
            recording = open_input(options)
        pace = {"speed": options.speed, "loop": options.loop, "wait": options.wait}
        replay(
            recording,
            lambda frames: progress(frames, recording.count),
            ros_arguments=options.ros_arguments,
            **pace,
        )
    # Under `ros2 launch`, a second Ctrl-C follows the first.
    for number in (SIGINT, SIGTERM):
        signal(number, SIG_IGN)
