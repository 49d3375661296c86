"""What both nodes are: a lifecycle around streams, with parameters and diagnostics."""

import gc
import logging
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import cv2
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidTopicNameException
from rclpy.lifecycle import LifecycleNode, State, TransitionCallbackReturn
from rclpy.timer import Timer
from rclpy.validate_topic_name import validate_topic_name

from hand_pose_tracking.cameras.settings import LENSES, CameraSettings
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.ros import startup
from hand_pose_tracking.ros.health import Health
from hand_pose_tracking.ros.parameters import PREPROCESS, TRACKER, Parameter, declare
from hand_pose_tracking.ros.qos import overrides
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
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        startup.log_through(self)
        self._specification, self._make_streams = parameters, streams
        self._streams: list[Stream] = []
        self._outputs: dict[str, Output] = {}
        self._stream_timers: list[Timer] = []
        self._active, self.device = False, ""
        # One file holds both nodes' parameters, so only names that neither has are mistakes.
        declare(self, parameters, others={*PREPROCESS, *TRACKER})
        self.add_on_set_parameters_callback(self._check_changes)
        self._diagnostics = self.create_publisher(
            DiagnosticArray,
            "/diagnostics",
            5,
            qos_overriding_options=overrides(self, "publisher", "/diagnostics"),
        )
        # Timers must tick when a bag's clock stands still.
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(POLL_SECONDS, self._poll, clock=self._steady)
        self.create_timer(REPORT_SECONDS, self._report, clock=self._steady)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_refusing_invalid, service.callback)

    def setting(self, name: str) -> Any:
        return self.get_parameter(name).value

    def topic(self, parameter: str) -> str:
        """The resolved topic that a parameter names, or an empty string."""
        if not (name := self.setting(parameter).rstrip("/")):
            return ""
        try:
            validate_topic_name(name)
        except InvalidTopicNameException as error:
            cause = str(error).splitlines()[0].rstrip(":")
            raise InputError(f"{parameter} cannot be '{name}'. {cause}.") from None
        return self.resolve_topic_name(name)

    def remapped(self, topic: str) -> bool:
        return self.resolve_topic_name(topic) != self.resolve_topic_name(topic, only_expand=True)

    def weights(self, parameter: str) -> str:
        """What a parameter says. The log gets the file that this stands for."""
        logger.info("%s: %s", parameter, open_weights(self.setting(parameter)).path)
        return self.setting(parameter)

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

    def steady_timer(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """A timer that lasts as long as the streams."""
        self._stream_timers.append(self.create_timer(seconds, callback, clock=self._steady))
        return self._stream_timers[-1]

    def health(self, name: str, silence: Callable[[], str]) -> Health:
        return Health(name, silence, lambda: self.get_clock().now().nanoseconds)

    def on_configure(self, state: State) -> TransitionCallbackReturn:
        if not _logging_errors(self._configure):
            self.on_cleanup(state)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: State) -> TransitionCallbackReturn:
        self._active = True
        if not _logging_errors(self._poll):
            self.on_deactivate(state)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: State | None) -> TransitionCallbackReturn:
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
        while self._stream_timers:
            self.destroy_timer(self._stream_timers.pop())
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def destroy_node(self) -> None:
        self.on_deactivate(None)
        super().destroy_node()

    def _configure(self) -> None:
        self.device = pick_device(self.setting("device"))
        cv2.setNumThreads(self.setting("threads"))
        self._streams = self._make_streams(self)
        gc.collect()
        gc.freeze()  # or a full collection stalls a frame for tens of milliseconds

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


def _logging_errors(step: Callable[[], None]) -> bool:
    """Whether a transition's step succeeded. rclpy would swallow its exception."""
    try:
        step()
    except InputError as error:
        logger.error("%s", error)
        return False
    except Exception:
        logger.exception("The node cannot start.")
        return False
    return True


def _refusing_invalid(change_state: Callable[[Any, Any], Any], request: Any, reply: Any) -> Any:
    """rclpy raises out of the executor for a transition's id that the state does not allow."""
    try:
        return change_state(request, reply)
    except RuntimeError:
        logger.warning("Transition %d is not possible in this state.", request.transition.id)
        reply.success = False
        return reply


def run(
    name: str, parameters: dict[str, Parameter], streams: Callable[[StreamNode], list[Stream]]
) -> None:
    def started() -> StreamNode:
        node = StreamNode(name, parameters, streams)
        steps = (node.trigger_configure, node.trigger_activate) if node.setting("autostart") else ()
        if not all(step() == TransitionCallbackReturn.SUCCESS for step in steps):
            sys.exit(1)
        return node

    startup.run(name, started)
