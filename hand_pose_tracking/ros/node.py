"""What both nodes are: a lifecycle around streams, with parameters and diagnostics."""

import gc
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import cv2
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.executors import ExternalShutdownException
from rclpy.lifecycle import LifecycleNode, State, TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from hand_pose_tracking.cameras.settings import LENSES, CameraSettings
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.ros.environment import use_profile
from hand_pose_tracking.ros.executor import FrameExecutor
from hand_pose_tracking.ros.health import Health
from hand_pose_tracking.ros.parameters import PREPROCESS, TRACKER, Parameter
from hand_pose_tracking.ros.wire import Output

POLL_SECONDS, REPORT_SECONDS = 0.2, 1.0

logger = logging.getLogger(__name__)


class Stream(Protocol):
    """One job of a node, from its subscriptions to its publishers."""

    health: Health

    def poll(self) -> None:
        """Called a few times a second while the node is active."""

    def close(self) -> None:
        """Drops the subscriptions."""


class StreamNode(LifecycleNode):
    def __init__(
        self,
        name: str,
        parameters: dict[str, Parameter],
        streams: Callable[["StreamNode"], list[Stream]],
    ) -> None:
        super().__init__(name)
        logging.getLogger("hand_pose_tracking").addHandler(_ToRos(self))
        logging.getLogger("hand_pose_tracking").setLevel(logging.INFO)
        self._specification, self._make_streams = parameters, streams
        self._streams: list[Stream] = []
        self._outputs: dict[str, Output] = {}
        self._active, self.device = False, ""
        # One file holds both nodes' parameters, so only names that neither has are mistakes.
        known = {*PREPROCESS, *TRACKER, "use_sim_time", "start_type_description_service"}
        for key in self._parameter_overrides:
            if key not in known and not key.startswith("qos_overrides."):
                raise unknown("parameter", key, known)
        for key, parameter in parameters.items():
            parameter.check(
                key, self.declare_parameter(key, parameter.default, parameter.descriptor()).value
            )
        self.add_on_set_parameters_callback(self._check_changes)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 5)
        self.create_timer(POLL_SECONDS, self._poll, clock=_steady())
        self.create_timer(REPORT_SECONDS, self._report, clock=_steady())

    def setting(self, name: str) -> Any:
        return self.get_parameter(name).value

    def camera_settings(self) -> CameraSettings:
        rectified = LENSES[self.setting("depth_lens")]
        return CameraSettings(
            self.setting("depth_unit") or None, self.setting("mirrored"), rectified
        )

    def output(self, kind: str, topic: str, queue: int = 10) -> Output:
        """A publisher that streams may share."""
        if topic not in self._outputs:
            self._outputs[topic] = Output(self, kind, topic, queue)
        return self._outputs[topic]

    def health(self, name: str, silence: Callable[[], str]) -> Health:
        return Health(name, silence, lambda: self.get_clock().now().nanoseconds)

    def on_configure(self, state: State) -> TransitionCallbackReturn:
        try:
            self.device = pick_device(self.setting("device"))
            cv2.setNumThreads(self.setting("threads"))
            self._streams = self._make_streams(self)
        except InputError as error:
            logger.error("%s", error)
            return TransitionCallbackReturn.FAILURE
        gc.collect()
        gc.freeze()  # or a full collection stalls a frame for tens of milliseconds
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: State) -> TransitionCallbackReturn:
        self._active = True
        self._poll()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: State) -> TransitionCallbackReturn:
        self._active = False
        for stream in self._streams:
            stream.close()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: State) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        self._streams = []
        gc.unfreeze()
        while self._outputs:
            self.destroy_publisher(self._outputs.popitem()[1].publisher)
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def _check_changes(self, changes: list[Any]) -> SetParametersResult:
        try:
            for change in changes:
                if parameter := self._specification.get(change.name):
                    parameter.check(change.name, change.value)
                    if self._streams and not parameter.live:
                        raise InputError(
                            f"{change.name} can change only while the node is unconfigured."
                        )
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _poll(self) -> None:
        for stream in self._streams if self._active else ():
            stream.poll()

    def _report(self) -> None:
        if self._active:
            name = self.get_fully_qualified_name()
            report = DiagnosticArray(
                status=[stream.health.status(name, self.device) for stream in self._streams]
            )
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)


def _steady() -> Any:
    """Timers must tick when a bag's clock stands still."""
    return rclpy.clock.Clock(clock_type=rclpy.clock.ClockType.STEADY_TIME)


class _ToRos(logging.Handler):
    def __init__(self, node: StreamNode) -> None:
        super().__init__()
        self._log = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity for each line that calls it.
        if record.levelno >= logging.ERROR:
            self._log.error(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._log.warning(record.getMessage())
        else:
            self._log.info(record.getMessage())


def run(
    name: str, parameters: dict[str, Parameter], streams: Callable[[StreamNode], list[Stream]]
) -> None:
    """A node's `main`."""
    use_profile()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    stopping: list[int] = []
    # Ctrl-C under `ros2 launch` arrives twice. A flag takes that; an exception would not.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stopping.append(number))
    try:
        node = StreamNode(name, parameters, streams)
    except (InputError, ParameterException) as error:
        sys.exit(f"{name}: {error.args[0]}")
    if node.setting("autostart"):
        if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
            sys.exit(1)
        node.trigger_activate()
    executor = FrameExecutor(node)
    with suppress(ExternalShutdownException):
        while not stopping:
            executor.turn()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    node.on_deactivate(None)
    node.destroy_node()
    rclpy.try_shutdown()
