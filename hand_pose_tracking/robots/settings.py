"""Teleoperation's settings. Each is also a parameter of the node."""

from dataclasses import dataclass, field
from typing import Any

from hand_pose_tracking.core.errors import InputError


def _setting(default: Any, description: str, *allowed: Any) -> Any:
    """`allowed` is a number's least and most, or a word's choices."""
    return field(default=default, metadata={"description": description, "allowed": allowed})


@dataclass(frozen=True)
class TeleopSettings:
    arm: bool = _setting(True, "Command an arm. False needs no TF.")
    base_frame: str = _setting("base_link", "The frame of the commands.")
    end_effector_frame: str = _setting("tool0", "The frame that they move.")
    side: str = _setting("any", "Which hand may engage.", "any", "left", "right")
    scale: float = _setting(1.0, "The robot's metres for each of the hand's.", 0.01, 5)
    max_speed: float = _setting(0.25, "Of the end effector, in m/s.", 0, 2)
    max_turn_speed: float = _setting(1.0, "In rad/s. 0 keeps its orientation.", 0, 6)
    max_gripper_speed: float = _setting(0.1, "In m/s.", 0, 1)
    max_joint_speed: float = _setting(2.0, "In rad/s, or the URDF's where that is less.", 0, 20)
    max_travel: float = _setting(0.3, "Metres from where it was engaged.", 0, 3)
    max_turn: float = _setting(1.5, "Radians from how it was engaged.", 0, 3)
    x_min: float = _setting(-0.8, "The workspace, in metres in the base frame.", -10, 10)
    x_max: float = _setting(0.8, "The workspace.", -10, 10)
    y_min: float = _setting(-0.8, "The workspace.", -10, 10)
    y_max: float = _setting(0.8, "The workspace.", -10, 10)
    z_min: float = _setting(0.05, "The workspace.", -10, 10)
    z_max: float = _setting(1.2, "The workspace.", -10, 10)
    gripper_width: float = _setting(0.08, "Metres, when wide open.", 0, 1)
    enable_timeout: float = _setting(0.08, "Seconds without teleop/enable that stop it.", 0.02, 1)
    hand_timeout: float = _setting(0.08, "Seconds without a frame that stop it.", 0.02, 1)
    max_delay: float = _setting(0.5, "The age in seconds of a frame that stops it.", 0.02, 10)
    min_confidence: float = _setting(0.5, "Under this a hand is doubtful.", 0, 1)
    min_joint_confidence: float = _setting(0.3, "Likewise, for the mean of its joints'.", 0, 1)

    def __post_init__(self) -> None:
        for axis, low, high in zip("xyz", *self.workspace, strict=True):
            if low > high:
                raise InputError(f"{axis}_min is {low}, which is more than {axis}_max, {high}.")
        if self.arm and self.base_frame.lstrip("/") == self.end_effector_frame.lstrip("/"):
            raise InputError(f"base_frame and end_effector_frame are both '{self.base_frame}'.")

    @property
    def workspace(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        return (self.x_min, self.y_min, self.z_min), (self.x_max, self.y_max, self.z_max)
