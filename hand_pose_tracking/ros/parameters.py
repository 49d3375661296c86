"""The nodes' parameters, as data."""

from collections.abc import Collection
from dataclasses import dataclass
from inspect import signature
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from hand_pose_tracking.body.track import BodyEstimator
from hand_pose_tracking.body.view import TURNS
from hand_pose_tracking.cameras.settings import LENSES
from hand_pose_tracking.cameras.topics import PRESETS
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.ros import qos


@dataclass(frozen=True)
class Parameter:
    default: str | bool | int | float
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str | int, ...] = ()
    live: bool = False
    """Whether a change acts at once. The others are read when the node is configured."""

    def descriptor(self) -> ParameterDescriptor:
        choices = f"One of: {', '.join(map(str, self.choices))}." if self.choices else ""
        descriptor = ParameterDescriptor(
            description=self.description, additional_constraints=choices
        )
        if self.limits and isinstance(self.default, float):
            low, high = map(float, self.limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
            descriptor.dynamic_typing = True  # `1` is as good as `1.0`
        elif self.limits:
            descriptor.integer_range = [
                IntegerRange(from_value=self.limits[0], to_value=self.limits[1])
            ]
        return descriptor

    def check(self, name: str, value: object) -> None:
        if self.choices and value not in self.choices:
            raise unknown(name, value, map(str, self.choices))
        if self.limits:
            low, high = self.limits
            if (
                isinstance(value, bool)
                or not isinstance(value, int | float)
                or not low <= value <= high
            ):
                raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}.")


def declare(node: Node, parameters: dict[str, Parameter], others: Collection[str] = ()) -> None:
    """Declares a node's parameters, and refuses any that it was given but does not know.

    The node must be made with `automatically_declare_parameters_from_overrides`. `others` belong
    to nodes that share its parameter file.
    """
    own = {*parameters, "use_sim_time", "start_type_description_service"}
    for name, given in node.get_parameters_by_prefix("").items():
        if name.startswith(qos.PREFIX):
            qos.check_override(name, given.value)
        elif name in parameters or name in others:
            node.undeclare_parameter(name)  # declared again below, with its description
        elif name not in own:
            raise unknown("parameter", name, {*own, *others})
    for name, parameter in parameters.items():
        declared = node.declare_parameter(name, parameter.default, parameter.descriptor())
        parameter.check(name, declared.value)


def _defaults(stage: type) -> dict[str, Any]:
    return {name: argument.default for name, argument in signature(stage).parameters.items()}


_HANDS, _BODIES = _defaults(HandTracker), _defaults(BodyEstimator)
COMMON = {
    "autostart": Parameter(True, "Configure and activate at start, without a lifecycle manager."),
    "mode": Parameter("hands", "What to track.", choices=("hands", "body", "both")),
    "camera": Parameter(
        "auto", "A driver's topics, or auto to find them.", choices=("auto", *PRESETS)
    ),
    "depth_topic": Parameter("", "The depth Image or CompressedImage. Overrides `camera`."),
    "depth_info_topic": Parameter("", "Its CameraInfo. By default, camera_info beside it."),
    "color_topic": Parameter("", "The colour Image or CompressedImage. Overrides `camera`."),
    "color_info_topic": Parameter("", "Its CameraInfo. By default, camera_info beside it."),
    "use_color": Parameter(True, "Use the camera's colour for hands, if it has any."),
    "depth_unit": Parameter(0.0, "Metres per count; 0 for what the encoding says.", (0, 1)),
    "mirrored": Parameter(False, "The driver mirrors its images: flip them back."),
    "depth_lens": Parameter(
        "auto",
        "Use P (rectified), K and D (raw), or go by the topic's name.",
        choices=tuple(LENSES),
    ),
    "optical_frame": Parameter("", "The outputs' frame, where the images' own is not optical."),
    "model": Parameter(_HANDS["model"], "A hand model's name, or the path of its weights."),
    "body_model": Parameter(_BODIES["model"], "A body model's name, or the path of its weights."),
    "device": Parameter("auto", "auto, cpu, cuda or cuda:N."),
    "threads": Parameter(1, "CPU threads for each network.", (1, 64)),
}
PREPROCESS = COMMON | {
    "detector": Parameter(_HANDS["detector"], "The weights that search the whole depth image."),
    "locator": Parameter(_HANDS["locator"], "The weights that centre a crop on a hand."),
    "color_detector": Parameter(_HANDS["color_detector"], "The weights that search in colour."),
    "keypoints": Parameter(
        _HANDS["keypoints"], "The weights that place a hand's joints in colour."
    ),
    "max_hands": Parameter(_HANDS["max_hands"], "The most hands to follow.", (1, 16), live=True),
    "min_presence": Parameter(
        _HANDS["min_presence"],
        "The probability needed to start following a hand.",
        (0, 1),
        live=True,
    ),
}
TRACKER = COMMON | {
    "min_hand_confidence": Parameter(
        _HANDS["min_confidence"], "The confidence needed to publish a new hand.", (0, 1), live=True
    ),
    "min_body_confidence": Parameter(
        _BODIES["min_confidence"], "The confidence needed to publish a new body.", (0, 1), live=True
    ),
    "max_bodies": Parameter(
        _BODIES["max_bodies"], "The most people to follow.", (1, 32), live=True
    ),
    "rotation": Parameter(
        0,
        "Degrees clockwise by which the image must be turned for people to stand upright.",
        choices=tuple(TURNS),
        live=True,
    ),
    "aligned_depth_topic": Parameter(
        "", "Depth in the colour image's view, if it is another topic."
    ),
    "publish_tf": Parameter(True, "Publish a TF frame for each palm.", live=True),
}
