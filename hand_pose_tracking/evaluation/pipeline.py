"""Both nodes as processes of their own, fed and listened to from this one."""

import json
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.convert import OUTPUTS, kind
from hand_pose_tracking.ros.environment import keep_private, use_profile
from hand_pose_tracking.ros.player import Player, on_schedule

PATIENCE = 40.0
COLOUR_SECONDS = 3.0
WALL_METRES = 2.0


@dataclass(frozen=True)
class Reply:
    message: Any
    seconds: float
    """From just before the image was published until this arrived."""


@contextmanager
def node_process(
    name: str, namespace: str = "/", *arguments: str, **parameters: object
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs the `preprocess` or the `tracker` node."""
    command = [
        sys.executable,
        "-m",
        f"hand_pose_tracking.ros.{name}_node",
        "--ros-args",
        "-r",
        f"__ns:={namespace}",
        *arguments,
    ]
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(value)}"]
    process = subprocess.Popen(command)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Pipeline:
    def __init__(
        self,
        node: Node,
        mode: str,
        processes: list[subprocess.Popen[bytes]],
        qos: Any = 5,
        *,
        colour: bool = False,
    ) -> None:
        """With `colour`, hands get the frames' colour too."""
        self.node, self.processes = node, processes
        self.player = Player(node, depth=True, colour=colour or mode != "hands", qos=qos)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._topics = {"hands": ["hands"], "body": ["bodies"], "both": list(OUTPUTS)}[mode]
        self._arrived: dict[str, dict[int, tuple[Any, float]]] = defaultdict(dict)
        for topic in self._topics:
            node.create_subscription(kind(OUTPUTS[topic]), topic, self._listener(topic), 100)
        self.work: dict[str, float] = {}
        """Each node's median time on a frame, from its latest diagnostics."""
        node.create_subscription(DiagnosticArray, "/diagnostics", self._take_report, 10)

    def _take_report(self, report: DiagnosticArray) -> None:
        for status in report.status:
            for pair in status.values:
                if pair.key == "work_ms":
                    self.work[f"{status.name.split(':')[0].lstrip('/')}_ms"] = float(pair.value)

    def _listener(self, topic: str) -> Callable[[Any], None]:
        def listen(message: Any) -> None:
            self._arrived[topic][nanoseconds_of(message)] = (message, time.monotonic())

        return listen

    def spin(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Listens for this long, or until something holds. Says whether it does."""
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=min(left, 0.05))
        return bool(until())

    def connect(self, like: Frame) -> None:
        """Sends blank frames until they come out at the far end. Their stamps leave no state."""
        stamp = like.nanoseconds + 3600 * 10**9
        blank = replace(
            like,
            nanoseconds=stamp,
            depth=like.depth
            and replace(
                like.depth, pixels=np.full_like(like.depth.pixels, WALL_METRES / like.depth.unit)
            ),
            rgb=None if like.rgb is None else np.zeros_like(like.rgb),
            colour_header=(stamp, like.colour_origin[1]),
        )
        deadline = time.monotonic() + PATIENCE
        while len(self.exchange(blank, 0.2)) < len(self._topics):
            if any(process.poll() is not None for process in self.processes):
                raise InputError("A node stopped. Its message is above.")
            if time.monotonic() > deadline:
                raise InputError(
                    "The nodes do not answer. They must listen to depth/image or color/image."
                )
        if self.player.colour and like.rgb is not None:
            # Hands come without colour too, so its way may still be undiscovered.
            self.spin(COLOUR_SECONDS, self.player.colour.get_subscription_count)
            for _ in range(5):
                self.exchange(blank, 0.2)
                self.spin(0.1)
        self.spin(0.1)
        self._arrived.clear()

    def exchange(self, frame: Frame, seconds: float = 5.0) -> dict[str, Any]:
        """Sends one frame, and waits for what the nodes make of it."""
        stamps = self._stamps(frame)
        self.player.publish(frame)
        self.spin(
            seconds, lambda: all(stamp in self._arrived[topic] for topic, stamp in stamps.items())
        )
        return {
            t: self._arrived[t].pop(stamp)[0]
            for t, stamp in stamps.items()
            if stamp in self._arrived[t]
        }

    def play(self, frames: Iterable[Frame], speed: float = 1.0) -> dict[str, list[Reply | None]]:
        """Sends frames at their own pace. Gives each topic's replies, None for a lost frame."""
        sent: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for due, frame in on_schedule(frames, speed):
            # Decoding and packing wait until the last reply is due, so as not to delay hearing it.
            self.spin((due - time.monotonic()) * 0.7)
            outgoing = self.player.prepared(frame)
            self.spin(due - time.monotonic())
            for topic, stamp in self._stamps(frame).items():
                sent[topic].append((stamp, time.monotonic()))
            for publisher, message in outgoing:
                publisher.publish(message)
            self.spin(
                min(0.02 / speed, 0.01),
                lambda: all(rows[-1][0] in self._arrived[t] for t, rows in sent.items()),
            )
        self.spin(
            2.0, lambda: all(rows[-1][0] in self._arrived[topic] for topic, rows in sent.items())
        )
        arrived, self._arrived = self._arrived, defaultdict(dict)
        return {
            topic: [
                Reply(got[0], got[1] - at) if (got := arrived[topic].get(stamp)) else None
                for stamp, at in rows
            ]
            for topic, rows in sent.items()
        }

    def _stamps(self, frame: Frame) -> dict[str, int]:
        stamps = {"hands": frame.nanoseconds} if frame.depth else {}
        stamps |= {} if frame.rgb is None else {"bodies": frame.colour_origin[0]}
        return {topic: stamp for topic, stamp in stamps.items() if topic in self._topics}


@contextmanager
def pipeline(
    like: Frame, mode: str = "hands", *, start: bool = True, **parameters: object
) -> Iterator[Pipeline]:
    """Starts both nodes in a private domain, or without `start` joins those that are running."""
    if start:
        keep_private()
    use_profile()
    parameters = {"use_sim_time": True, **parameters}
    with ExitStack() as stack:
        names = ("preprocess", "tracker") if start else ()
        processes = [
            stack.enter_context(node_process(name, "/", mode=mode, **parameters)) for name in names
        ]
        rclpy.init(args=[], signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        node = Node("player")
        stack.callback(node.destroy_node)
        running = Pipeline(node, mode, processes, colour=like.rgb is not None)
        running.connect(like)
        yield running


def summary(replies: list[Reply | None]) -> dict[str, float]:
    milliseconds = [1000 * reply.seconds for reply in replies if reply] or [np.nan]
    median, tail = np.percentile(milliseconds, (50, 99)).tolist()
    return {
        "frames": len(replies),
        "lost": replies.count(None),
        "median_ms": median,
        "p99_ms": tail,
    }
