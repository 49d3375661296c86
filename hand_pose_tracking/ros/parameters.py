"""The nodes' parameters, as data."""

from dataclasses import dataclass

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from hand_pose_tracking.cameras.topics import PRESETS
from hand_pose_tracking.core.errors import InputError, unknown


@dataclass(frozen=True)
class Parameter:
    default: str | bool | int | float
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False
    """Whether a change acts at once. The others are read when the node is configured."""

    def descriptor(self) -> ParameterDescriptor:
        choices = f"One of: {', '.join(self.choices)}." if self.choices else ""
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
            raise unknown(name, value, self.choices)
        if self.limits:
            low, high = self.limits
            if (
                isinstance(value, bool)
                or not isinstance(value, int | float)
                or not low <= value <= high
            ):
                raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}.")


COMMON = {
    "autostart": Parameter(True, "Configure and activate at start, without a lifecycle manager."),
    "mode": Parameter("hands", "What to track.", choices=("hands", "body", "both")),
    "camera": Parameter(
        "auto", "A driver's topics, or auto to find them.", choices=("auto", *PRESETS)
    ),
    "depth_topic": Parameter("", "The depth Image or CompressedImage. Goes before `camera`."),
    "depth_info_topic": Parameter("", "Its CameraInfo. By default, camera_info beside it."),
    "color_topic": Parameter("", "The colour Image or CompressedImage. Goes before `camera`."),
    "color_info_topic": Parameter("", "Its CameraInfo. By default, camera_info beside it."),
    "depth_unit": Parameter(0.0, "Metres per count; 0 for what the encoding says.", (0, 1)),
    "mirrored": Parameter(False, "The driver mirrors its images: flip them back."),
    "depth_lens": Parameter(
        "auto",
        "Use P (rectified), K and D (raw), or go by the topic's name.",
        choices=("auto", "raw", "rectified"),
    ),
    "optical_frame": Parameter("", "The outputs' frame, where the images' own is not optical."),
    "body_model": Parameter("modeep_fast", "A body model's name, or the path of its weights."),
    "device": Parameter("auto", "auto, cpu, cuda or cuda:N."),
    "threads": Parameter(1, "CPU threads for each network.", (1, 64)),
}
PREPROCESS = COMMON | {
    "max_hands": Parameter(2, "The most hands to follow.", (1, 16), live=True),
    "min_presence": Parameter(
        0.95, "How sure the finder must be to take up a hand.", (0, 1), live=True
    ),
}
TRACKER = COMMON | {
    "model": Parameter("dense_rnn", "A hand model's name, or the path of its weights."),
    "min_hand_confidence": Parameter(0.5, "From which a new hand is published.", (0, 1), live=True),
    "min_body_confidence": Parameter(0.9, "From which a new body is published.", (0, 1), live=True),
    "max_bodies": Parameter(4, "The most people to follow.", (1, 32), live=True),
    "aligned_depth_topic": Parameter(
        "", "Depth in the colour image's view, if it is another topic."
    ),
    "publish_tf": Parameter(True, "Publish a TF frame for each palm.", live=True),
}
