"""Skeletons as RViz markers."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.core.skeleton import PART_COLOURS, Skeleton
from hand_pose_tracking.ros.convert import messages
from hand_pose_tracking.ros.node import StreamNode

STALE_SECONDS = 0.5
LIFETIME = Duration(sec=1)
"""For when the node dies before it can remove its markers."""


class Markers:
    """Publishes skeletons, and removes those that have left."""

    def __init__(self, node: StreamNode, name: str, skeleton: Skeleton, thickness: float) -> None:
        # Markers go through rclpy's classes: their fields differ between distributions.
        self._publisher = node.output("visualization_msgs/msg/MarkerArray", "markers").publisher
        self._name = name
        self._skeleton, self._thickness = skeleton, thickness
        self._shown: set[tuple[str, int]] = set()
        self._header: Any = None

    def show(
        self, header: Any, skeletons: Iterable[tuple[int, np.ndarray, np.ndarray | None]]
    ) -> None:
        """Each skeleton is an id, joints, and which of them to draw (None: all)."""
        if not self._publisher.get_subscription_count():
            return
        header = messages.header(
            header.stamp.sec * NANOSECONDS + header.stamp.nanosec, header.frame_id
        )
        markers = [marker for skeleton in skeletons for marker in self._markers(header, *skeleton)]
        shown = {(marker.ns, marker.id) for marker in markers}
        markers += [
            Marker(header=header, ns=ns, id=id_, action=Marker.DELETE)
            for ns, id_ in self._shown - shown
        ]
        self._shown, self._header = shown, header
        if markers:
            self._publisher.publish(MarkerArray(markers=markers))

    def clear(self) -> None:
        if self._shown:
            self.show(self._header, ())

    def _markers(
        self, header: Any, id_: int, joints: np.ndarray, drawn: np.ndarray | None
    ) -> list[Marker]:
        points, parts = messages.points(joints), self._skeleton.parts
        kept = [j for j in range(len(points)) if drawn is None or drawn[j]]
        bones = [bone for bone in self._skeleton.bones if drawn is None or drawn[list(bone)].all()]
        shapes = [
            ("joints", Marker.SPHERE_LIST, (2, 2, 2), [(j, j) for j in kept]),
            (
                "bones",
                Marker.LINE_LIST,
                (1, 0, 0),
                [(end, bone[1]) for bone in bones for end in bone],
            ),
        ]
        return [
            Marker(
                header=header,
                ns=f"{self._name}/{name}",
                id=id_,
                type=shape,
                scale=Vector3(x=x * self._thickness, y=y * self._thickness, z=z * self._thickness),
                color=_colour("palm"),
                points=[points[joint] for joint, _ in vertices],
                colors=[_colour(parts[joint]) for _, joint in vertices],
                lifetime=LIFETIME,
            )
            for name, shape, (x, y, z), vertices in shapes
            if vertices
        ]


@cache
def _colour(part: str) -> ColorRGBA:
    red, green, blue = (value / 255 for value in PART_COLOURS[part])
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
