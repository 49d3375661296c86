"""The tracker node's hands: from crops to joints, gestures, joint states, markers and TF."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from hand_pose_tracking.cameras.extrinsics import TF_MESSAGE
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.track import HandEstimator
from hand_pose_tracking.recordings.gesture_messages import GESTURES_MESSAGE, gestures_message
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.palm_frames import PalmFrames, first_palm
from hand_pose_tracking.ros.crop_messages import CANDIDATES, CROPS, crops_of
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.health import SILENT_SECONDS
from hand_pose_tracking.ros.markers import STALE_SECONDS, Markers
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.subscription import MatchedSubscription
from hand_pose_tracking.ros.wire import messages

Owners = Callable[[Frame, list[Hand]], Mapping[int, int]]
"""Given a frame's stamp and name, and its hands, their bodies' ids by their own."""


class HandStream:
    def __init__(self, node: StreamNode, debug: DebugImage, owners: Owners | None = None) -> None:
        self._node, self._debug, self._owners = node, debug, owners
        self._estimator = HandEstimator(
            node.weights("model"), device=node.device, threads=node.setting("threads")
        )
        self._hands = node.output("hand_pose_tracking/msg/HandArray", "hands")
        self._gestures = node.output(GESTURES_MESSAGE, "gestures")
        self._joint_states = {
            first_palm(side): node.output("sensor_msgs/msg/JointState", f"{side}_hand/joint_states")
            for side in ("left", "right")
        }
        self._tf, self._palms = node.output(TF_MESSAGE, "/tf", 100), PalmFrames()
        self._markers = Markers(node, "hands", self._estimator.skeleton, 0.006)
        self._topic, self._crops_topic = map(
            node.resolve_topic_name, ("hand_candidates", "hand_crops")
        )
        self._candidates = MatchedSubscription(node, (CANDIDATES,), self._on_candidates)
        self._crops = MatchedSubscription(node, (CROPS,), self._on_crops)
        self._candidates_heard = -math.inf
        self.health = node.health(
            "hands", lambda: f"No crops on {self._topic}. See the preprocess node."
        )

    def poll(self) -> None:
        self._estimator.min_confidence = self._node.setting("min_hand_confidence")
        self._candidates.follow(self._topic)
        # A preprocess node publishes both topics. Crops that come alone are a bag's.
        alone = self._node.count_publishers(self._crops_topic) > self._candidates.publishers
        self._crops.follow(self._crops_topic if alone else None)
        self._debug.poll()
        if self.health.silent_for(STALE_SECONDS):
            self._markers.clear()

    def close(self) -> None:
        for part in (self._candidates, self._crops, self._debug):
            part.close()
        self._markers.clear()

    def _on_candidates(self, message: Any) -> None:
        self._candidates_heard = time.monotonic()
        self._track(message)

    def _on_crops(self, message: Any) -> None:
        if time.monotonic() - self._candidates_heard > SILENT_SECONDS:
            self._track(message)

    def _track(self, message: Any) -> None:
        header, stamp = message.header, nanoseconds_of(message)
        with self.health.frame(stamp):
            hands = self._estimator.update(crops_of(message), stamp / NANOSECONDS)
            self._hands.publish(messages.hands(header, hands, self._estimator.skeleton))
            self._publish_palms(header, hands)
            if self._gestures.wanted:
                owners = self._owners(Frame(stamp, header.frame_id), hands) if self._owners else {}
                self._gestures.publish(gestures_message(messages, header, hands, owners))
            self._markers.show(header, ((hand.id, hand.joints, None) for hand in hands))
            if self._debug.wanted:
                self._debug.show_hands(header, stamp, hands)

    def _publish_palms(self, header: Any, hands: list[Hand]) -> None:
        names = self._palms.update(hands, self._estimator.ids)
        if hands and self._node.setting("publish_tf"):
            prefix = f"{self._node.get_namespace()}/".lstrip("/")
            frames = [(prefix + names[hand.id], hand.position, hand.orientation) for hand in hands]
            self._tf.publish(messages.transforms(header, frames))
        for hand in hands:
            output = self._joint_states.get(names[hand.id])
            if output and output.wanted and hand.angles:
                output.publish(messages.joint_state(header, hand.angles))
