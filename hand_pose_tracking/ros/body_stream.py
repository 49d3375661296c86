"""The tracker node's bodies: from colour and its motion to joints and markers."""

from collections import deque
from typing import Any

import numpy as np

from hand_pose_tracking.body.body import IN_VIEW, Body
from hand_pose_tracking.body.lifting import flat
from hand_pose_tracking.body.link import link_hands
from hand_pose_tracking.body.track import BodyEstimator
from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.image_messages import colour_pixels, view
from hand_pose_tracking.cameras.pairing import FOR_BODIES, FOR_HANDS, KEPT, nearest
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.skeleton import UPPER_BODY
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.results import RECENT
from hand_pose_tracking.ros.camera_input import CameraInput
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.extrinsics import Extrinsics, unrelated
from hand_pose_tracking.ros.markers import STALE_SECONDS, Markers
from hand_pose_tracking.ros.node import StreamNode
from hand_pose_tracking.ros.pairs import Pairs
from hand_pose_tracking.ros.subscription import MatchedSubscription
from hand_pose_tracking.ros.wire import messages

Stamped = deque[tuple[int, Any]]


class BodyStream:
    def __init__(self, node: StreamNode, debug: DebugImage) -> None:
        self._node, self._debug = node, debug
        self._estimator = BodyEstimator(
            node.weights("body_model"), device=node.device, threads=node.setting("threads")
        )
        self._output = node.output("hand_pose_tracking/msg/BodyArray", "bodies")
        self._markers = Markers(node, "bodies", UPPER_BODY, 0.025)
        self._colours: Stamped = deque(maxlen=KEPT)
        self._flows: Stamped = deque(maxlen=KEPT)
        self._colour = CameraInput(node, "color", lambda *image: self._take(self._colours, *image))
        self._topic = node.resolve_topic_name("flow")
        self._flow = MatchedSubscription(
            node, (topics.IMAGE,), lambda flow: self._take(self._flows, nanoseconds_of(flow), flow)
        )
        preset = topics.PRESETS.get(node.setting("camera"))
        aligned = node.topic("aligned_depth_topic") or (preset and preset.aligned)
        self._extrinsics = Extrinsics(node)
        self._pairs = Pairs(node, FOR_BODIES, self._on_pair)
        self._depth = CameraInput(
            node,
            "depth",
            self._pairs.add_partner,
            prefer=lambda own: aligned or topics.aligned_topic(own),
        )
        self._depth_trouble: str | None = None
        self._latest: tuple[Frame, list[Body]] = Frame(0), []
        self.health = node.health("bodies", self._silence)
        self.health.warning = self._warning

    def poll(self) -> None:
        self._estimator.min_confidence = self._node.setting("min_body_confidence")
        self._estimator.max_bodies = self._node.setting("max_bodies")
        self._estimator.rotation = self._node.setting("rotation")
        self._depth.poll()
        self._colour.poll()
        self._flow.follow(self._topic)
        self._pairs.poll(partnered=self._depth.published)
        self._extrinsics.poll(wanted=self._depth.published)
        if self.health.silent_for(STALE_SECONDS):
            self._markers.clear()

    def close(self) -> None:
        for part in (self._depth, self._colour, self._flow, self._pairs, self._extrinsics):
            part.close()
        self._markers.clear()

    def owners(self, origin: Frame, hands: list[Hand]) -> dict[int, int]:
        """The id of each hand's body, among the latest bodies: hands do not wait for theirs."""
        colour, bodies = self._latest
        frame = self._extrinsics.joined(origin, colour)
        related = frame.depth_to_colour is not None or frame.frame_id == colour.frame_id
        recent = abs(frame.stamp - colour.stamp) < RECENT
        if not (related and recent and colour.colour_camera):
            return {}
        return link_hands(hands, bodies, colour.colour_camera, frame.depth_to_colour)

    def _silence(self) -> str:
        return (
            f"No flow on {self._topic}. See the preprocess node."
            if self._colours
            else self._colour.silence()
        )

    def _warning(self) -> str | None:
        trouble, self._depth_trouble = self._depth_trouble, None
        return trouble and f"Tracking in pixels alone: {trouble}."

    def _take(self, queue: Stamped, stamp: int, message: Any) -> None:
        """Goes on as soon as a colour frame and its flow have both come, in either order."""
        queue.append((stamp, message))
        others = self._flows if queue is self._colours else self._colours
        # Each node has its own time of arrival for an image without a stamp.
        if other := nearest(stamp, others, FOR_HANDS if self._colour.unstamped else 0):
            queue.clear()
            while others.popleft() is not other:
                pass
            colour, flow = (message, other[1]) if queue is self._colours else (other[1], message)
            self._pairs.add_lead(nanoseconds_of(flow), (colour, flow))

    def _on_pair(self, images: tuple[Any, Any], depth: Any | None) -> None:
        colour, flow = images
        with self.health.frame(stamp := nanoseconds_of(flow)):
            own = self._colour.colour(colour)
            frame = self._with_depth(own, depth)
            assert frame.rgb is not None
            motion = view(flow, "f4", 2) if flow.encoding == "32FC2" else colour_pixels(flow)
            beside = frame.colour
            bodies = self._estimator.update(
                frame.rgb, motion, stamp / NANOSECONDS, depth=frame.depth, colour=beside
            )
            lens = beside.camera if beside else frame.colour_camera
            self._latest = Frame(stamp, flow.header.frame_id, colour_camera=lens), bodies
            if beside and bodies and all(body.joints is None for body in bodies):
                self._depth_trouble = "the bodies have no depth, or no human size. Check depth_unit"
            self._output.publish(messages.bodies(flow.header, bodies))
            self._markers.show(
                flow.header,
                ((b.id, _shown(b, frame), b.joint_confidence > IN_VIEW) for b in bodies),
            )
            if self._debug.wanted:
                self._debug.show_bodies(flow.header, own, bodies)

    def _with_depth(self, colour: Frame, depth: Any | None) -> Frame:
        """Whatever is wrong with depth, the colour frame is still tracked."""
        if depth is not None:
            try:
                frame = self._extrinsics.joined(self._depth.depth(depth), colour)
                self._depth_trouble = None if frame.colour else unrelated(frame)
            except InputError as error:
                self._depth_trouble = f"on {self._depth.topic}: {error}".rstrip(".")
            if not self._depth_trouble:
                return frame
        return colour


def _shown(body: Body, frame: Frame) -> np.ndarray:
    if body.joints is not None:
        return body.joints
    assert frame.rgb is not None
    lens = frame.colour_camera
    return flat(body.pixels, frame.rgb.shape, lens.fx if lens else frame.rgb.shape[1])
