"""Whose hand: links tracked hands to tracked bodies."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from hand_pose_tracking.body.body import IN_VIEW, Body
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.skeleton import ELBOWS, SHOULDERS, WRISTS, Skeleton

WRIST_WITHIN, ELBOW_WITHIN = 0.2, 0.42
"""Metres across the line of sight from a hand to its arm's wrist, or if that is lost, its elbow."""
ARM_LENGTH = 0.95
"""The most metres from a shoulder to its hand."""
OTHER_SIDE = 0.1
"""The metres that it counts as if hand and arm are said to be of different sides."""


class TrackedHand(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def side(self) -> str: ...
    @property
    def joints(self) -> np.ndarray: ...
    @property
    def skeleton(self) -> Skeleton: ...


def link_hands(
    hands: Sequence[TrackedHand],
    bodies: Sequence[Body],
    color_camera: Camera,
    depth_to_color: np.ndarray | None = None,
) -> dict[int, int]:
    """The body's id for the id of each hand that has one. An arm has at most one hand.

    `color_camera` is that of the image in which the bodies were found.
    """
    matrix = np.eye(4) if depth_to_color is None else np.asarray(depth_to_color)
    pairs = []
    for hand in hands:
        point = matrix[:3, :3] @ hand.joints[hand.skeleton.root] + matrix[:3, 3]
        for body in bodies:
            for arm, side in enumerate(("left", "right")):
                gap = _gap(point, body, arm, color_camera) + OTHER_SIDE * (side != hand.side)
                pairs.append((gap, hand.id, (body.id, arm)))
    arms: dict[int, tuple[int, int]] = {}
    for gap, hand_id, body_arm in sorted(pairs):
        if gap < math.inf and hand_id not in arms and body_arm not in arms.values():
            arms[hand_id] = body_arm
    return {hand_id: body_id for hand_id, (body_id, _) in arms.items()}


def _gap(point: np.ndarray, body: Body, arm: int, camera: Camera) -> float:
    if body.joints is not None and math.dist(point, body.joints[SHOULDERS][arm]) > ARM_LENGTH:
        return math.inf
    for part, within in ((WRISTS, WRIST_WITHIN), (ELBOWS, ELBOW_WITHIN)):
        if body.joint_confidence[part][arm] >= IN_VIEW:
            gap = math.dist(camera.project(point), body.pixels[part][arm]) * point[2] / camera.fx
            return gap if gap < within else math.inf
    return math.inf
