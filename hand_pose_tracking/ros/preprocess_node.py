"""The preprocessing node: hand crops from depth, motion from colour."""

from typing import Any

from hand_pose_tracking.body.motion import MotionMeter
from hand_pose_tracking.body.pose import motion_of
from hand_pose_tracking.cameras.image_messages import colour_pixels, depth_pixels
from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.hands.detect.finder import HandFinder
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.inputs import CameraInput
from hand_pose_tracking.ros.node import Stream, StreamNode, run
from hand_pose_tracking.ros.parameters import PREPROCESS
from hand_pose_tracking.ros.wire import CROPS, crops_message, messages


class Crops:
    def __init__(self, node: StreamNode) -> None:
        self._node, self._settings = node, node.camera_settings()
        self._finder = HandFinder(device=node.device, threads=node.setting("threads"))
        self._output = node.output(CROPS, "hand_crops")
        self._input = CameraInput(node, "depth", self._on_image, self._on_info)
        self._waiting: Any = None
        self.health = node.health("depth", self._input.silence)

    def poll(self) -> None:
        self._finder.max_hands = self._node.setting("max_hands")
        self._finder.min_presence = self._node.setting("min_presence")
        self._input.poll()

    def close(self) -> None:
        self._input.close()

    def _on_info(self) -> None:
        """At the start, and when the size changes, an image may come before its calibration."""
        if self._waiting is not None:
            self._on_image(self._waiting)
            self._waiting = None

    def _on_image(self, message: Any) -> None:
        stamp, self._waiting = nanoseconds_of(message), None
        with self.health.frame(stamp):
            pixels, self._waiting = depth_pixels(message), message
            if not self._input.calibration:
                raise InputError(
                    f"No CameraInfo on {self._input.info_topic}. "
                    "Publish it, or set depth_info_topic."
                )
            depth = self._settings.depth(pixels, self._input.calibration, self._input.topic)
            self._waiting, self.health.warning = None, depth.complaint
            crops = self._finder.update(depth, stamp / NANOSECONDS)
            self._output.publish(crops_message(_header(self._node, message), crops))


class Motion:
    def __init__(self, node: StreamNode) -> None:
        self._node, self._settings = node, node.camera_settings()
        self._meter = MotionMeter(motion_of(open_weights(node.setting("body_model"))))
        self._output = node.output(IMAGE, "flow", 4)
        self._input = CameraInput(node, "color", self._on_image)
        self.poll, self.close = self._input.poll, self._input.close
        self.health = node.health("color", self._input.silence)

    def _on_image(self, message: Any) -> None:
        stamp = nanoseconds_of(message)
        with self.health.frame(stamp):
            motion = self._meter.update(
                self._settings.colour(colour_pixels(message)), stamp / NANOSECONDS
            )
            encoding = "32FC2" if self._meter.settings.uses_flow else "rgb8"
            self._output.publish(messages.image(_header(self._node, message), motion, encoding))


def _header(node: StreamNode, message: Any) -> Any:
    return messages.header(
        nanoseconds_of(message), node.setting("optical_frame") or message.header.frame_id
    )


def streams(node: StreamNode) -> list[Stream]:
    kinds: dict[str, list[Any]] = {"hands": [Crops], "body": [Motion], "both": [Crops, Motion]}
    return [make(node) for make in kinds[node.setting("mode")]]


def main() -> None:
    run("preprocess", PREPROCESS, streams)


if __name__ == "__main__":
    main()
