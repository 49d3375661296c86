"""The tracker node's hands: from crops to joints, markers and TF."""

from collections import Counter
from typing import Any

from geometry_msgs.msg import Transform, TransformStamped, Vector3
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from hand_pose_tracking.hands.estimator import HandEstimator
from hand_pose_tracking.recordings.frame import NANOSECONDS
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.convert import crops_of, kind, messages
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.inputs import Matched
from hand_pose_tracking.ros.markers import STALE_SECONDS, Markers
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.recent import RecentDepth


class HandStream:
    def __init__(self, node: StreamNode, debug: DebugImage) -> None:
        self._node, self._debug = node, debug
        self._estimator = HandEstimator(
            node.setting("model"), device=node.device, threads=node.setting("threads")
        )
        self._output = node.output(kind("hand_pose_tracking/msg/HandArray"), "hands")
        self._tf = node.output(TFMessage, "/tf", 100)
        self._markers = Markers(
            node.output(MarkerArray, "markers"), "hands", self._estimator.skeleton, 0.006
        )
        self._topic = node.resolve_topic_name("hand_crops")
        self._input = Matched(node, ("hand_pose_tracking/msg/HandCropArray",), self._on_crops)
        self._depth = RecentDepth(node)
        self.health = node.health(
            "hands", lambda: f"No crops on {self._topic}. See the preprocess node."
        )

    def poll(self) -> None:
        self._estimator.min_confidence = self._node.setting("min_hand_confidence")
        self._input.follow(self._topic)
        self._depth.input.poll(wanted=self._debug.wanted)
        if self.health.silent_for(STALE_SECONDS):
            self._markers.clear()

    def close(self) -> None:
        self._input.close()
        self._depth.input.close()
        self._markers.clear()

    def _on_crops(self, message: Any) -> None:
        header, stamp = message.header, nanoseconds_of(message)
        with self.health.frame(stamp):
            hands = self._estimator.update(crops_of(message), stamp / NANOSECONDS)
            result = messages.hands(header, hands, self._estimator.skeleton)
            self._output.publish(result)
            if hands and self._node.setting("publish_tf"):
                self._tf.publish(_palms(result, self._node.get_namespace()))
            self._markers.show(header, ((hand.id, hand.joints, None) for hand in hands))
            if self._debug.wanted:
                self._debug.show_hands(header, self._depth.at(stamp), hands)


def _palms(result: Any, namespace: str) -> TFMessage:
    """Frames are named by side, not by id: TF never forgets a frame, and ids grow without end."""
    transforms, seen = [], Counter[str]()
    for hand in sorted(result.hands, key=lambda hand: hand.id):
        seen[hand.side] += 1
        name = f"{hand.side}_palm" + (f"_{seen[hand.side]}" if seen[hand.side] > 1 else "")
        at = hand.palm.position
        transform = Transform(
            translation=Vector3(x=at.x, y=at.y, z=at.z), rotation=hand.palm.orientation
        )
        child = f"{namespace}/{name}".lstrip("/")
        transforms.append(
            TransformStamped(header=result.header, child_frame_id=child, transform=transform)
        )
    return TFMessage(transforms=transforms)
