"""The preprocessing node: hand crops from depth and colour, motion from colour."""

from typing import Any

from hand_pose_tracking.body.motion import MotionMeter
from hand_pose_tracking.body.pose import motion_of
from hand_pose_tracking.cameras.pairing import FOR_HANDS
from hand_pose_tracking.cameras.topics import IMAGE
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.hands.depth_unit import UnitProbe
from hand_pose_tracking.hands.detect.finder import HandFinder
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.summary import FINER_UNITS
from hand_pose_tracking.ros.camera_input import CameraInput
from hand_pose_tracking.ros.crop_messages import (
    CANDIDATES,
    CROPS,
    candidates_message,
    crops_message,
)
from hand_pose_tracking.ros.extrinsics import Extrinsics, unrelated
from hand_pose_tracking.ros.node import Stream, StreamNode, run
from hand_pose_tracking.ros.pairs import Pairs
from hand_pose_tracking.ros.parameters import PREPROCESS
from hand_pose_tracking.ros.wire import messages

FINER_UNIT = (
    "Hands appear if a depth count is a fraction of a millimetre: set depth_unit to the camera's. "
    "An L515 has 0.00025, an SR305 0.000125 and a D405 0.0001."
)


class Crops:
    def __init__(self, node: StreamNode) -> None:
        self._node, self._use_colour = node, node.setting("use_color")
        names = ("model", "detector", "locator", "color_detector", "keypoints")
        weights: dict[str, Any] = {name: node.weights(name) for name in names}
        self._finder = HandFinder(**weights, device=node.device, threads=node.setting("threads"))
        if self._use_colour:
            self._finder.load_colour()
        self._probe = (
            None
            if node.setting("depth_unit")
            else UnitProbe(HandTracker(**weights, device="cpu"), FINER_UNITS)
        )
        self._frames = self._frames_with_hands = 0
        self._hand_in_view = False
        self._candidates = node.output(CANDIDATES, "hand_candidates")
        self._crops = node.output(CROPS, "hand_crops")
        self._extrinsics = Extrinsics(node)
        self._pairs = Pairs(node, FOR_HANDS, self._on_pair)
        self._depth = CameraInput(node, "depth", self._pairs.add_lead, self._on_info)
        self._colour = CameraInput(
            node, "color", self._pairs.add_partner, beside=lambda: self._depth.topic
        )
        self._uncalibrated: tuple[Any, Any] | None = None
        self._last: Frame | None = None
        self._colour_trouble: str | None = None
        self.health = node.health("depth", self._depth.silence)
        self.health.warning, self.health.counts["with_color"] = self._warning, 0

    def poll(self) -> None:
        self._finder.max_hands = self._node.setting("max_hands")
        self._finder.min_presence = self._node.setting("min_presence")
        self._depth.poll()
        self._colour.poll(wanted=self._use_colour)
        self._pairs.poll(partnered=self._colour.published)
        self._extrinsics.poll(wanted=self._colour.published)

    def close(self) -> None:
        for part in (self._depth, self._colour, self._pairs, self._extrinsics):
            part.close()

    def _warning(self) -> str | None:
        colour, self._colour_trouble = self._colour_trouble, None
        return (
            self._depth.warning()
            or self._unit_warning()
            or self._finder.too_far
            or (self._last.depth.complaint() if self._last and self._last.depth else None)
            or (colour and f"Tracking from depth alone: {colour}.")
        )

    def _unit_warning(self) -> str | None:
        """At a wrong unit hands are rare, so a camera that has shown many is left alone."""
        depth = self._last.depth if self._last and not self._hand_in_view else None
        rare = 10 * self._frames_with_hands < self._frames
        if not (self._probe and depth and rare and depth.unit == 0.001):
            return None
        return FINER_UNIT if self._probe.try_on(depth) else None

    def _on_info(self) -> None:
        """At the start, and when the size changes, an image may come before its calibration."""
        if self._uncalibrated:
            self._on_pair(*self._uncalibrated)
            self._uncalibrated = None

    def _on_pair(self, depth: Any, colour: Any | None) -> None:
        with self.health.frame(nanoseconds_of(depth)):
            self._uncalibrated = depth, colour
            frame = self._depth.depth(depth)
            self._uncalibrated, self._last = None, frame
            assert frame.depth
            beside = None if colour is None else self._beside(frame, colour)
            crops = self._finder.update(frame.depth, frame.stamp, beside)
            self._hand_in_view = bool(crops)
            self._frames += 1
            self._frames_with_hands += self._hand_in_view
            header = _header(self._node, frame)
            self._candidates.publish(candidates_message(header, crops))
            if self._crops.wanted:
                self._crops.publish(crops_message(header, crops))
            self.health.counts["with_color"] += beside is not None

    def _beside(self, depth: Frame, message: Any) -> ColourImage | None:
        """Whatever is wrong with colour, the depth frame is still tracked."""
        try:
            frame = self._extrinsics.joined(depth, self._colour.colour(message))
            colour = frame.colour
        except InputError as error:
            self._colour_trouble = f"on {self._colour.topic}: {error}".rstrip(".")
            return None
        self._colour_trouble = None if colour else unrelated(frame)
        return colour


class Motion:
    def __init__(self, node: StreamNode) -> None:
        self._node = node
        self._meter = MotionMeter(motion_of(open_weights(node.weights("body_model"))))
        self._output = node.output(IMAGE, "flow", 4)
        self._input = CameraInput(node, "color", self._on_image)
        self.poll, self.close = self._input.poll, self._input.close
        self.health = node.health("color", self._input.silence)
        self.health.warning = self._input.warning

    def _on_image(self, stamp: int, message: Any) -> None:
        with self.health.frame(stamp):
            frame = self._input.colour(message)
            assert frame.rgb is not None
            motion = self._meter.update(frame.rgb, frame.stamp)
            encoding = "32FC2" if self._meter.settings.uses_flow else "rgb8"
            self._output.publish(messages.image(_header(self._node, frame), motion, encoding))


def _header(node: StreamNode, frame: Frame) -> Any:
    return messages.header(frame.nanoseconds, node.setting("optical_frame") or frame.frame_id)


def streams(node: StreamNode) -> list[Stream]:
    kinds: dict[str, list[Any]] = {"hands": [Crops], "body": [Motion], "both": [Crops, Motion]}
    return [make(node) for make in kinds[node.setting("mode")]]


def main() -> None:
    run("preprocess", PREPROCESS, streams)


if __name__ == "__main__":
    main()
