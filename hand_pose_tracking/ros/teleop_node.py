"""The teleop node: from hands to an arm's pose, a gripper's width and a robot hand's joints."""

import gc
import time
from dataclasses import fields
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Float64MultiArray, String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.recordings.messages import hands_of, nanoseconds_of
from hand_pose_tracking.robots.retargeter import Retargeter
from hand_pose_tracking.robots.settings import TeleopSettings
from hand_pose_tracking.robots.teleop import GRIPPER, STALE_SECONDS, Command, HandFrame, Teleop
from hand_pose_tracking.ros.convert import kind, messages
from hand_pose_tracking.ros.parameters import Parameter, declare
from hand_pose_tracking.ros.startup import run
from hand_pose_tracking.ros.transforms import LiveTransforms

TRAJECTORY_TIME = Duration(nanosec=50_000_000)
STATUS_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OUTPUTS = {
    "pose": PoseStamped,
    "twist": TwistStamped,
    "gripper": Float64,
    "joint_states": JointState,
    "joint_commands": Float64MultiArray,
    "joint_trajectory": JointTrajectory,
}


def _parameter(default: Any, description: str, allowed: tuple[Any, ...]) -> Parameter:
    key = "choices" if isinstance(default, str) else "limits"
    return Parameter(default, description, **({key: allowed} if allowed else {}))  # type: ignore[arg-type]


SETTINGS = {f.name: _parameter(f.default, **f.metadata) for f in fields(TeleopSettings)}
PARAMETERS = SETTINGS | {
    "rate": Parameter(100.0, "Commands a second.", (30, 500)),
    "urdf": Parameter("", "The path of a robot hand's or gripper's URDF."),
    "tips": Parameter("", "Its tip links, as thumb=LINK,index=LINK. By default they are found."),
    "joint_order": Parameter("", "Of joint_commands, as NAME,NAME. By default the URDF's."),
}


class TeleopNode(Node):
    def __init__(self) -> None:
        super().__init__("teleop", automatically_declare_parameters_from_overrides=True)
        declare(self, PARAMETERS)
        given: dict[str, Any] = {
            name: type(p.default)(self.get_parameter(name).value) for name, p in PARAMETERS.items()
        }
        self.add_on_set_parameters_callback(_refuse_changes)
        settings = TeleopSettings(**{name: given[name] for name in SETTINGS})
        retargeter = None
        self._order: list[str] = []
        if given["urdf"]:
            retargeter = Retargeter(given["urdf"], tips=_tips(given["tips"]))
            self._order = given["joint_order"].replace(",", " ").split() or list(
                retargeter.driven_names
            )
            for name in set(self._order) - set(retargeter.joint_names):
                raise unknown("finger joint in joint_order", name, retargeter.joint_names)
            self.get_logger().info(
                f"{retargeter} Order of joint_commands: {', '.join(self._order)}."
            )
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        transforms, self._base = LiveTransforms(self, STALE_SECONDS), settings.base_frame
        self._teleop = Teleop(
            settings, lambda frame: transforms.between(frame, self._base), retargeter
        )
        self._outputs = {
            name: self.create_publisher(message, f"teleop/{name}", 10)
            for name, message in OUTPUTS.items()
        }
        self._status, self._said = self.create_publisher(String, "teleop/status", STATUS_QOS), ""
        # Best effort hears publishers of either kind, and never waits for a lost message.
        for message, topic, callback in (
            (Bool, "teleop/enable", self._on_enable),
            (Float64, "teleop/gripper_state", self._on_gripper),
            (kind("hand_pose_tracking/msg/HandArray"), "hands", self._on_hands),
        ):
            self.create_subscription(message, topic, callback, qos_profile_sensor_data)
        self._commanded_at = self.get_clock().now().nanoseconds
        # The watchdogs must run when a simulation's clock stands still.
        self.create_timer(
            1 / given["rate"], self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        gc.collect()
        gc.freeze()  # or a full collection stalls for as long as a watchdog waits

    def _on_enable(self, message: Bool) -> None:
        self._teleop.enable(message.data, time.monotonic())

    def _on_gripper(self, message: Float64) -> None:
        self._teleop.report({GRIPPER: message.data}, time.monotonic())

    def _on_joints(self, message: JointState) -> None:
        self._teleop.report(
            dict(zip(message.name, message.position, strict=False)), time.monotonic()
        )

    def _on_hands(self, message: Any) -> None:
        stamp = nanoseconds_of(message)
        delay = (self.get_clock().now().nanoseconds - stamp) / NANOSECONDS
        try:
            frame = HandFrame(
                hands_of(message), message.header.frame_id, stamp / NANOSECONDS, delay
            )
        except InputError as error:
            self._teleop.refuse(str(error).rstrip("."))
        else:
            self._teleop.see(frame, time.monotonic())

    def _tick(self) -> None:
        # Stamped now, not with the camera's time: MoveIt Servo drops what is 0.1 s old.
        stamp = self.get_clock().now().nanoseconds
        elapsed, self._commanded_at = (stamp - self._commanded_at) / NANOSECONDS, stamp
        if command := self._teleop.command(time.monotonic(), elapsed):
            for name, message in self._messages(
                messages.header(stamp, self._base), command
            ).items():
                self._outputs[name].publish(message)
        if (status := self._teleop.status) != self._said:
            self._said = status
            self._status.publish(String(data=status))
            self.get_logger().info(status)

    def _messages(self, header: Any, command: Command) -> dict[str, Any]:
        result: dict[str, Any] = {"gripper": Float64(data=command.width)}
        if command.pose:
            pose = result["pose"] = PoseStamped(header=header)
            twist = result["twist"] = TwistStamped(header=header)
            pose.pose.position, turn = (
                messages.points(command.pose.position[None])[0],
                pose.pose.orientation,
            )
            turn.x, turn.y, turn.z, turn.w = command.pose.rotation.as_quat().tolist()
            twist.twist.linear, twist.twist.angular = (
                Vector3(x=x, y=y, z=z) for x, y, z in command.twist.reshape(2, 3).tolist()
            )
        if command.joints:
            ordered = [command.joints[name] for name in self._order]
            point = JointTrajectoryPoint(positions=ordered, time_from_start=TRAJECTORY_TIME)
            result["joint_states"] = messages.joint_state(header, command.joints)
            result["joint_commands"] = Float64MultiArray(data=ordered)
            # Its stamp of zero means "start now".
            result["joint_trajectory"] = JointTrajectory(joint_names=self._order, points=[point])
        return result


def _tips(text: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in text.replace(",", " ").split()]
    if not all(link for _, _, link in pairs):
        raise InputError(f"tips must be like thumb=LINK,index=LINK, not '{text}'.")
    return {finger: link for finger, _, link in pairs}


def _refuse_changes(changes: list[Any]) -> SetParametersResult:
    """A limit that seemed to be lowered, and was not, would be worse than a refusal."""
    return SetParametersResult(successful=False, reason="Restart the node to change a parameter.")


def main() -> None:
    run("teleop", TeleopNode)


if __name__ == "__main__":
    main()
