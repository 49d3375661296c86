"""The tracker node's hands: from crops to joints, markers and TF."""

from collections import Counter
from typing import Any

from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.hands.track import HandEstimator
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.inputs import Matched
from hand_pose_tracking.ros.markers import STALE_SECONDS, Markers
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.recent import RecentDepth
from hand_pose_tracking.ros.wire import CROPS, crops_of, messages

TF = "tf2_msgs/msg/TFMessage"


class HandStream:
    def __init__(self, node: StreamNode, debug: DebugImage) -> None:
        self._node, self._debug = node, debug
        self._estimator = HandEstimator(
            node.setting("model"), device=node.device, threads=node.setting("threads")
        )
        self._output = node.output("hand_pose_tracking/msg/HandArray", "hands")
        self._tf = node.output(TF, "/tf", 100)
        self._markers = Markers(node, "hands", self._estimator.skeleton, 0.006)
        self._topic = node.resolve_topic_name("hand_crops")
        self._input = Matched(node, (CROPS,), self._on_crops)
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


def _palms(result: Any, namespace: str) -> Any:
    """Frames are named by side, not by id: TF never forgets a frame, and ids grow without end."""
    transforms, seen = [], Counter[str]()
    vector, transform, stamped = (
        messages.kind(f"geometry_msgs/msg/{name}")
        for name in ("Vector3", "Transform", "TransformStamped")
    )
    for hand in sorted(result.hands, key=lambda hand: hand.id):
        seen[hand.side] += 1
        name = f"{hand.side}_palm" + (f"_{seen[hand.side]}" if seen[hand.side] > 1 else "")
        at = hand.palm.position
        pose = transform(vector(at.x, at.y, at.z), hand.palm.orientation)
        child = f"{namespace}/{name}".lstrip("/")
        transforms.append(stamped(result.header, child, pose))
    return messages.kind(TF)(transforms)
