"""The command's entry point. Each subcommand imports what it needs only when it runs."""

import argparse
import logging
import os
import signal
import sys

import cv2

from hand_pose_tracking import InputError, __version__
from hand_pose_tracking.cli import (
    benchmark,
    demo,
    evaluate,
    experiment,
    replay,
    robots,
    track,
    train,
)
from hand_pose_tracking.cli.options import Once

COMMANDS = (track, replay, train, evaluate, experiment, benchmark, robots, demo)
TRAINING_PACKAGES = ("torch", "onnx", "onnxscript", "tensorboard", "huggingface_hub", "tflite")


def run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "hand-pose", description="Hands and bodies from depth and colour."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        command.register("action", None, Once)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    own = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    try:
        options = parser.parse_args(
            arguments[:own], argparse.Namespace(ros_arguments=arguments[own:])
        )
        if "threads" in options:
            cv2.setNumThreads(options.threads)
        options.run(options)
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename or 'A file'}: {error.strerror or error}.")
    except ModuleNotFoundError as error:
        if error.name in TRAINING_PACKAGES:
            return _fail(f"This needs {error.name}. In a checkout, run: pip install '.[train]'")
        if error.name in ("rclpy", "hand_pose_tracking.msg") or str(error.name).endswith("_msgs"):
            return _fail(
                "This needs ROS 2. Source your workspace, or run `make shell` in a checkout."
            )
        raise
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"hand-pose: {message}", file=sys.stderr)
    return 2


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hand_pose_tracking").setLevel(logging.INFO)
    # Our own messages say what the decoders' would.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if hasattr(cv2.utils, "logging"):
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
