"""Our results and images as messages, and back. One mapping serves rclpy and bags."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE, pose_of
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import unknown
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import SKELETONS, UPPER_BODY, Skeleton
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.types import typestore


class Messages:
    """Builds messages of the classes that `kind` looks up; `numbers` makes their array fields."""

    def __init__(self, kind: Callable[[str], Any], numbers: Callable[[np.ndarray], Any]) -> None:
        self.kind, self.numbers = kind, numbers

    def header(self, nanoseconds: int, frame_id: str) -> Any:
        sec, nanosec = divmod(nanoseconds, NANOSECONDS)
        stamp = self.kind("builtin_interfaces/msg/Time")(sec=sec, nanosec=nanosec)
        return self.kind("std_msgs/msg/Header")(stamp=stamp, frame_id=frame_id)

    def points(self, rows: np.ndarray) -> list[Any]:
        point = self.kind("geometry_msgs/msg/Point")
        return [point(x=x, y=y, z=z) for x, y, z in rows.tolist()]

    def hands(self, header: Any, hands: Iterable[Hand], skeleton: Skeleton) -> Any:
        return self.kind("hand_pose_tracking/msg/HandArray")(
            header=header,
            skeleton=skeleton.name,
            joint_names=list(skeleton.joints),
            hands=[self._hand(hand) for hand in hands],
        )

    def _hand(self, hand: Hand) -> Any:
        palm = self.kind("geometry_msgs/msg/Pose")(
            position=self.points(hand.position[None])[0],
            orientation=self._quaternion(hand.orientation),
        )
        return self.kind("hand_pose_tracking/msg/Hand")(
            id=hand.id,
            side=hand.side,
            confidence=hand.confidence,
            joints=self.points(hand.joints),
            joint_confidence=self.numbers(hand.joint_confidence.astype(np.float32)),
            palm=palm,
            pinch=hand.pinch,
            grab=hand.grab,
        )

    def _quaternion(self, orientation: np.ndarray) -> Any:
        x, y, z, w = orientation.tolist()
        return self.kind("geometry_msgs/msg/Quaternion")(x=x, y=y, z=z, w=w)

    def transforms(self, header: Any, frames: Iterable[tuple[str, np.ndarray, np.ndarray]]) -> Any:
        """Of each frame's name, position and quaternion in the header's frame."""
        stamped = []
        for name, position, orientation in frames:
            x, y, z = position.tolist()
            transform = self.kind("geometry_msgs/msg/Transform")(
                translation=self.kind("geometry_msgs/msg/Vector3")(x=x, y=y, z=z),
                rotation=self._quaternion(orientation),
            )
            stamped.append(
                self.kind("geometry_msgs/msg/TransformStamped")(
                    header=header, child_frame_id=name, transform=transform
                )
            )
        return self.kind(TF_MESSAGE)(transforms=stamped)

    def joint_state(self, header: Any, positions: Mapping[str, float]) -> Any:
        return self.kind("sensor_msgs/msg/JointState")(
            header=header,
            name=list(positions),
            position=self.numbers(np.array(list(positions.values()), float)),
            velocity=self.numbers(np.zeros(0)),
            effort=self.numbers(np.zeros(0)),
        )

    def bodies(self, header: Any, bodies: Iterable[Body]) -> Any:
        messages = [
            self.kind("hand_pose_tracking/msg/Body")(
                id=body.id,
                confidence=body.confidence,
                pixels=self.points(np.column_stack([body.pixels, np.zeros(len(body.pixels))])),
                joint_confidence=self.numbers(body.joint_confidence.astype(np.float32)),
                joints=[] if body.joints is None else self.points(body.joints),
            )
            for body in bodies
        ]
        kind = self.kind("hand_pose_tracking/msg/BodyArray")
        return kind(header=header, joint_names=list(UPPER_BODY.joints), bodies=messages)

    def image(self, header: Any, pixels: np.ndarray, encoding: str) -> Any:
        pixels = np.ascontiguousarray(pixels)
        return self.kind("sensor_msgs/msg/Image")(
            header=header,
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding=encoding,
            is_bigendian=0,
            step=pixels[0].nbytes,
            data=self.numbers(pixels.reshape(-1).view(np.uint8)),
        )

    def depth(self, header: Any, depth: DepthImage) -> Any:
        """In the standard units of REP 118."""
        if depth.pixels.dtype == np.uint16 and depth.unit == 0.001:
            return self.image(header, depth.pixels, "16UC1")
        return self.image(header, depth.pixels * np.float32(depth.unit), "32FC1")

    def camera(self, frame: Frame) -> dict[str, Any]:
        """What a camera publishes for a frame, by topic."""
        header, published = self.header(frame.nanoseconds, frame.frame_id), {}
        if frame.depth_to_colour is not None:
            colour = (frame.colour_origin[1], *pose_of(np.linalg.inv(frame.depth_to_colour)))
            published[STATIC_TOPIC] = self.transforms(header, [colour])
        if (depth := frame.depth) and frame.borrowed != "depth":
            size = depth.pixels.shape[::-1]
            published["depth/camera_info"] = self.camera_info(header, depth.camera, *size)
            published["depth/image"] = self.depth(header, depth)
        if frame.rgb is not None and frame.borrowed != "colour":
            header = self.header(*frame.colour_origin)
            if lens := frame.colour_camera:
                size = frame.rgb.shape[1::-1]
                published["color/camera_info"] = self.camera_info(header, lens, *size)
            published["color/image"] = self.image(header, frame.rgb, "rgb8")
        return published

    def camera_info(self, header: Any, camera: Camera, width: int, height: int) -> Any:
        roi = self.kind("sensor_msgs/msg/RegionOfInterest")
        return self.kind("sensor_msgs/msg/CameraInfo")(
            header=header,
            height=height,
            width=width,
            distortion_model=camera.distortion_model,
            d=self.numbers(np.array(camera.distortion or [0.0] * 5)),
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=roi(x_offset=0, y_offset=0, height=0, width=0, do_rectify=False),
        )


def bag_messages() -> Messages:
    return Messages(typestore(ros1=False).types.__getitem__, np.asarray)


def nanoseconds_of(message: Any) -> int:
    return int(message.header.stamp.sec) * NANOSECONDS + int(message.header.stamp.nanosec)


def array_of(points: Sequence[Any]) -> np.ndarray:
    return np.array([(point.x, point.y, point.z) for point in points]).reshape(-1, 3)


def hands_of(message: Any) -> list[Hand]:
    if message.skeleton not in SKELETONS:
        raise unknown("skeleton in a HandArray", message.skeleton, SKELETONS)
    return [
        Hand(
            hand.id,
            hand.side,
            hand.confidence,
            array_of(hand.joints),
            np.array(hand.joint_confidence),
            array_of([hand.palm.position])[0],
            np.array([getattr(hand.palm.orientation, axis) for axis in "xyzw"]),
            hand.pinch,
            hand.grab,
            SKELETONS[message.skeleton],
        )
        for hand in message.hands
    ]
