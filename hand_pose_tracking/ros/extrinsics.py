"""Relates depth to colour by /tf_static."""

from hand_pose_tracking.cameras.extrinsics import STATIC_TOPIC, TF_MESSAGE, StaticTransforms
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.subscription import MatchedSubscription

STATIC_PUBLISHERS = 100
"""Each keeps a message for us."""


class Extrinsics:
    def __init__(self, node: StreamNode) -> None:
        self._node, self._settings = node, node.camera_settings()
        self._transforms = StaticTransforms()
        self._static = MatchedSubscription(
            node, (TF_MESSAGE,), self._transforms.add, queue=STATIC_PUBLISHERS, latched=True
        )

    def poll(self, *, wanted: bool) -> None:
        # Between frames that are not optical, a transform would shift along the wrong axes.
        wanted = wanted and not self._node.setting("optical_frame")
        self._static.follow(self._node.resolve_topic_name(STATIC_TOPIC) if wanted else None)

    def close(self) -> None:
        self._static.close()

    def joined(self, depth: Frame, colour: Frame) -> Frame:
        extrinsics = self._transforms.between(depth.frame_id, colour.frame_id)
        return self._settings.joined(depth, colour, extrinsics)


def unrelated(frame: Frame) -> str:
    """Why `frame.colour` is None, though the frame has both images."""
    if frame.colour_camera is None:
        return "the colour image has no CameraInfo of its size. Publish it, or set color_info_topic"
    return f"nothing on {STATIC_TOPIC} puts {frame.colour_origin[1]} beside {frame.frame_id}"
