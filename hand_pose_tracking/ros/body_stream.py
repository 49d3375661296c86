"""The tracker node's bodies: from colour and its motion to joints and markers."""

from collections import deque
from typing import Any

import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.lifting import flat
from hand_pose_tracking.body.track import BodyEstimator
from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.image_messages import colour_pixels, view
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.core.images import same_shape
from hand_pose_tracking.core.skeleton import UPPER_BODY
from hand_pose_tracking.recordings.drawing import SHOWN_FROM
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.inputs import CameraInput, Matched
from hand_pose_tracking.ros.markers import STALE_SECONDS, Markers
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.recent import KEPT, RecentDepth
from hand_pose_tracking.ros.wire import messages


class BodyStream:
    def __init__(self, node: StreamNode, debug: DebugImage) -> None:
        self._node, self._debug, self._settings = node, debug, node.camera_settings()
        self._estimator = BodyEstimator(
            node.setting("body_model"), device=node.device, threads=node.setting("threads")
        )
        self._output = node.output("hand_pose_tracking/msg/BodyArray", "bodies")
        self._markers = Markers(node, "bodies", UPPER_BODY, 0.025)
        self._colours: deque[Any] = deque(maxlen=KEPT)
        self._flows: deque[Any] = deque(maxlen=KEPT)
        self._colour = CameraInput(
            node, "color", lambda image: self._take(self._colours, image), lambda: None
        )
        self._topic = node.resolve_topic_name("flow")
        self._flow = Matched(node, (topics.IMAGE,), lambda image: self._take(self._flows, image))
        preset = topics.PRESETS.get(node.setting("camera"))
        aligned = node.setting("aligned_depth_topic") or (preset and preset.aligned)
        self._depth = RecentDepth(node, lambda own: aligned or topics.aligned_topic(own))
        self.health = node.health("bodies", self._silence)

    def poll(self) -> None:
        self._estimator.min_confidence = self._node.setting("min_body_confidence")
        self._estimator.max_bodies = self._node.setting("max_bodies")
        self._depth.input.poll()
        self._colour.poll()
        self._flow.follow(self._topic)
        if self.health.silent_for(STALE_SECONDS):
            self._markers.clear()

    def close(self) -> None:
        for subscription in (self._depth.input, self._colour, self._flow):
            subscription.close()
        self._markers.clear()

    def _silence(self) -> str:
        return (
            f"No flow on {self._topic}. See the preprocess node."
            if self._colours
            else self._colour.silence()
        )

    def _take(self, queue: deque[Any], message: Any) -> None:
        """Tracks as soon as a colour frame and its flow have both come, in either order."""
        queue.append(message)
        stamp = nanoseconds_of(message)
        if any(
            nanoseconds_of(other) == stamp
            for other in (self._flows if queue is self._colours else self._colours)
        ):
            colour, flow = _up_to(self._colours, stamp), _up_to(self._flows, stamp)
            with self.health.frame(stamp):
                self._track(colour, flow, stamp)

    def _track(self, colour: Any, flow: Any, stamp: int) -> None:
        rgb = self._settings.colour(colour_pixels(colour))
        motion = view(flow, "f4", 2) if flow.encoding == "32FC2" else colour_pixels(flow)
        depth = self._depth.at(stamp, colour.header.frame_id)
        aligned = depth if depth and same_shape(depth.pixels, rgb) else None
        bodies = self._estimator.update(rgb, motion, stamp / NANOSECONDS, depth=aligned)
        self._output.publish(messages.bodies(flow.header, bodies))
        self._markers.show(
            flow.header,
            ((b.id, self._joints(b, rgb), b.joint_confidence > SHOWN_FROM) for b in bodies),
        )
        if self._debug.wanted:
            self._debug.show_bodies(flow.header, rgb, bodies)

    def _joints(self, body: Body, rgb: np.ndarray) -> np.ndarray:
        if body.joints is not None:
            return body.joints
        lens = self._colour.calibration
        return flat(body.pixels, rgb.shape, lens.k[0] if lens and lens.k[0] > 0 else rgb.shape[1])


def _up_to(queue: deque[Any], stamp: int) -> Any:
    """Takes the message of this stamp out of the queue, and all that came before it."""
    while nanoseconds_of(message := queue.popleft()) != stamp:
        pass
    return message
