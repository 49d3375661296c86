"""Results and frames as ROS 2 bags."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mcap.writer import CompressionType, Writer

from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.gesture_messages import gestures_message
from hand_pose_tracking.recordings.messages import bag_messages, nanoseconds_of
from hand_pose_tracking.recordings.output import Run, Sink
from hand_pose_tracking.recordings.palm_frames import first_palm
from hand_pose_tracking.recordings.results import Result
from hand_pose_tracking.recordings.types import typestore

LIBRARY = "hand_pose_tracking"


class McapWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._channels = writer, dict[str, int]()

    def __call__(self, topic: str, message: Any, nanoseconds: int | None = None) -> None:
        """Writes a message, by default at its header's stamp."""
        store, kind = typestore(ros1=False), message.__msgtype__
        if nanoseconds is None:
            nanoseconds = nanoseconds_of(getattr(message, "transforms", [message])[0])
        if topic not in self._channels:
            definition = store.generate_msgdef(kind, ros_version=2)[0].encode()
            schema = self._writer.register_schema(kind, "ros2msg", definition)
            self._channels[topic] = self._writer.register_channel(
                topic, "cdr", schema, {"offered_qos_profiles": ""}
            )
        serialised = bytes(store.serialize_cdr(message, kind))
        self._writer.add_message(self._channels[topic], nanoseconds, serialised, nanoseconds)

    def metadata(self, name: str, values: Mapping[str, object]) -> None:
        self._writer.add_metadata(name, {key: json.dumps(value) for key, value in values.items()})


@contextmanager
def mcap_writer(path: Path) -> Iterator[McapWriter]:
    with path.open("wb") as file:
        writer = Writer(file, compression=CompressionType.LZ4)
        writer.start("ros2", LIBRARY)
        yield McapWriter(writer)
        writer.finish()  # type: ignore[no-untyped-call]


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    messages = bag_messages()
    with mcap_writer(path) as write:
        for frame in frames:
            for topic, message in messages.camera(frame).items():
                write(f"/{topic.lstrip('/')}", message)


@contextmanager
def result_bag(path: Path, run: Run) -> Iterator[Sink]:
    """With the tracker node's topics."""
    messages, recorded = bag_messages(), dict[str, object]()

    def write_hands(result: Result) -> None:
        hands, palms = result.hands or [], result.palm_frames
        header = messages.header(result.frame.nanoseconds, result.frame.frame_id)
        bag("/hands", messages.hands(header, hands, run.skeleton))
        bag("/gestures", gestures_message(messages, header, hands, result.body_ids))
        if poses := [(palms[h.id], h.position, h.orientation) for h in hands if h.id in palms]:
            bag("/tf", messages.transforms(header, poses))
        for hand in hands:
            if palms.get(hand.id) == first_palm(hand.side) and hand.angles:
                bag(f"/{hand.side}_hand/joint_states", messages.joint_state(header, hand.angles))
                if robot := result.robots.get(hand.id):
                    state = messages.joint_state(header, robot.joints)
                    bag(f"/{hand.side}_hand/robot_joint_states", state)

    def write(number: int, result: Result) -> None:
        frame = result.frame
        if not (calibration := _calibration(frame)).items() <= recorded.items():
            recorded.update(calibration)
            bag.metadata("calibration", {"from_stamp": frame.stamp} | recorded)
        if result.hands is not None:
            write_hands(result)
        if result.bodies is not None:
            bag("/bodies", messages.bodies(messages.header(*frame.colour_origin), result.bodies))

    with mcap_writer(path) as bag:
        bag.metadata(LIBRARY, run.record)
        yield write


def _calibration(frame: Frame) -> dict[str, object]:
    found: dict[str, object] = {}
    images = [("color", frame.colour_camera, frame.rgb, frame.colour_origin[1])]
    if depth := frame.depth:
        images.append(("depth", depth.camera, depth.pixels, frame.frame_id))
        found["depth_unit"] = depth.unit
    for name, camera, pixels, frame_id in images:
        if camera and pixels is not None:
            size = {"width": pixels.shape[1], "height": len(pixels), "frame_id": frame_id}
            found[name] = {k: v for k, v in asdict(camera).items() if k != "cropped"} | size
    if frame.depth_to_colour is not None:
        found["depth_to_color"] = frame.depth_to_colour.tolist()
    return found
