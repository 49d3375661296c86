"""What every node's process does: read its arguments, log through ROS, spin, and end cleanly."""

import logging
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.settings import read_yaml
from hand_pose_tracking.ros.environment import use_profile

PARAMETER_FILE = "a ROS parameter file"
WAKE_SECONDS = 0.2
"""How soon an idle node notices a signal."""


def run(name: str, make_node: Callable[[], Node]) -> None:
    """A node's `main`."""
    stopping: list[int] = []
    # Ctrl-C under `ros2 launch` arrives twice. A flag takes that; an exception would not.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stopping.append(number))
    try:
        init(name)
        node = make_node()
    except (InputError, ParameterException) as error:
        sys.exit(f"{name}: {error.args[0]}")
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    with suppress(ExternalShutdownException):
        while not stopping:
            executor.spin_once(WAKE_SECONDS)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    node.destroy_node()
    rclpy.try_shutdown()


def init(name: str) -> None:
    use_profile()
    arguments = sys.argv.copy()
    files = {n + 1: Path(w) for n, w in enumerate(arguments[1:]) if sys.argv[n] == "--params-file"}
    with TemporaryDirectory() as folder:
        for place, path in files.items():
            read_yaml(path, PARAMETER_FILE)  # rcl's own message names neither line nor cause
            if (text := _addressed_to(name, path.read_bytes())) != path.read_bytes():
                arguments[place] = f"{folder}/{place}_{path.name}"
                Path(arguments[place]).write_bytes(text)
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except Exception as error:  # rcl's exceptions have no public name
            cause = " ".join(str(error).split()).split(", at ")[0]
            raise InputError(f"ROS cannot start with these arguments: {cause}") from error


def _addressed_to(name: str, parameter_file: bytes) -> bytes:
    """ROS gives a node only the sections that have its full name, and ignores others in silence.
    People also head them with the executable's name, and without the namespace."""
    own = name.encode()
    renamed = re.sub(rb"\b%b_node(?=['\"]?\s*:)" % own, own, parameter_file)
    return re.sub(rb"(?m)^(\xef\xbb\xbf)?(['\"]?)%b\2(?=\s*:)" % own, b"/**/" + own, renamed)


def log_through(node: Node) -> None:
    logging.getLogger("hand_pose_tracking").addHandler(_ToRos(node))
    logging.getLogger("hand_pose_tracking").setLevel(logging.INFO)


class _ToRos(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity for each line that calls it.
        if record.levelno >= logging.ERROR:
            self._log.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self._log.warning(self.format(record))
        else:
            self._log.info(self.format(record))
