"""Where a bag keeps a camera's images, calibration and extrinsics."""

import re
from functools import cached_property

import numpy as np

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.extrinsics import (
    STATIC_TOPIC,
    TF_MESSAGE,
    StaticTransforms,
    matrix_of,
)
from hand_pose_tracking.cameras.image_messages import is_depth
from hand_pose_tracking.recordings.bag import Bag, Entry
from hand_pose_tracking.recordings.recording import COLOUR_FRAME, DEPTH_FRAME


def static_transforms(bag: Bag) -> StaticTransforms:
    transforms = StaticTransforms()
    if static := [name for name in bag.of_kind(TF_MESSAGE) if name.endswith(STATIC_TOPIC)]:
        for _, message in bag.messages(static):
            transforms.add(message)
    return transforms


class DriverLayout:
    """As ROS drivers publish them."""

    def __init__(self, bag: Bag) -> None:
        self.bag, self.images = bag, bag.of_kind(topics.IMAGE, topics.COMPRESSED)

    def depth_topics(self) -> list[str]:
        # Infrared has depth's encodings, so names decide where they can.
        named = [name for name in self._deep if topics.looks_like_depth(name)]
        return named or [name for name in self._deep if topics.looks_like_colour(name)]

    def colour_topics(self, depth: str | None) -> list[str]:
        """Only that of the depth's own camera, if it has one."""
        names = [n for n in self.images if n not in self._deep and topics.looks_like_colour(n)]
        own = depth and topics.colour_beside(depth, names)
        return [own] if own else names

    def info_topic(self, image: str) -> str | None:
        infos = self.bag.of_kind(topics.CAMERA_INFO)
        if (beside := topics.info_topic(image)) in infos:
            return beside
        # Under another name, it must at least be of the same optical frame.
        frame_id = self.bag.first(image).header.frame_id
        same = [name for name in infos if self.bag.first(name).header.frame_id == frame_id]
        return same[0] if len(same) == 1 else None

    def calibration(self, info: object) -> Calibration:
        return Calibration.of_message(info)

    def frame_id(self, image: Entry) -> str:
        return image.message.header.frame_id

    def depth_unit(self, image: Entry) -> float | None:
        return None

    def extrinsics(self, depth: str, colour: str) -> np.ndarray | None:
        """From one image topic's frame into another's."""
        source, target = (self.bag.first(topic).header.frame_id for topic in (depth, colour))
        return None if source == target else self._transforms.between(source, target)

    @cached_property
    def _deep(self) -> list[str]:
        return [name for name in self.images if is_depth(self.bag.first(name))]

    @cached_property
    def _transforms(self) -> StaticTransforms:
        return static_transforms(self.bag)


class RealSenseLayout(DriverLayout):
    """As the RealSense Viewer and SDK record them."""

    IMAGES = re.compile(r"(/device_\d+/sensor_\d+)/(Depth|Color)_\d+/image/data")

    def depth_topics(self) -> list[str]:
        return [name for name in self.images if self.IMAGES.match(name) and "Depth" in name]

    def colour_topics(self, depth: str | None) -> list[str]:
        return [name for name in self.images if self.IMAGES.match(name) and "Color" in name]

    def info_topic(self, image: str) -> str | None:
        name = image.replace("image/data", "info/camera_info")
        return name if name in self.bag.topics else None

    def calibration(self, info: object) -> Calibration:
        # As its ROS driver does, every kind of Brown-Conrady is taken for OpenCV's.
        model = getattr(info, "distortion_model", "")
        own = "equidistant" if "Kannala" in model else "plumb_bob"
        return Calibration.of_message(vars(info) | {"distortion_model": own})

    def frame_id(self, image: Entry) -> str:
        return COLOUR_FRAME if "Color" in image.topic else DEPTH_FRAME

    def depth_unit(self, image: Entry) -> float | None:
        own = np.frombuffer(image.trailer, "<f4")
        unit = float(own[0]) if own.size and own[0] > 0 else self._sensor_unit
        return unit and round(unit, 9)  # so that a float32's millimetre is exactly one

    def extrinsics(self, depth: str, colour: str) -> np.ndarray | None:
        """Each stream has its transform from the first of its group, under the group's number."""
        own = depth.replace("image/data", "tf/")
        for name in (name for name in self.bag.topics if name.startswith(own)):
            if (other := colour.replace("image/data", "tf/") + name[len(own) :]) in self.bag.topics:
                to_depth, to_colour = (matrix_of(self.bag.first(n)) for n in (name, other))
                return to_colour @ np.linalg.inv(to_depth)
        return None

    @cached_property
    def _sensor_unit(self) -> float | None:
        names = (name for name in self.bag.topics if name.endswith("/option/Depth Units/value"))
        return next((float(self.bag.first(name).data) for name in names), None)


def layout_of(bag: Bag) -> DriverLayout:
    return (
        RealSenseLayout if any(map(RealSenseLayout.IMAGES.match, bag.topics)) else DriverLayout
    )(bag)
