"""Skeletons drawn over the frames that they came from. All pictures are BGR."""

from collections.abc import Iterable

import cv2
import numpy as np

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import PART_COLOURS, UPPER_BODY, Skeleton
from hand_pose_tracking.hands.hand import Hand

SHOWN_FROM = 0.25
"""Body joints of less confidence are out of view, and are not drawn."""


def depth_picture(depth: DepthImage, near: float = 0.2, span: float = 1.6) -> np.ndarray:
    """Light where near, dark where far, black where invalid."""
    farness = cv2.convertScaleAbs(
        depth.pixels, alpha=255 * depth.unit / span, beta=-255 * near / span
    )
    grey = cv2.LUT(farness, (35 + 190 * np.linspace(1, 0, 256) ** 2).astype(np.uint8))
    grey *= (depth.pixels > 0) & (depth.pixels < np.inf)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def draw_skeleton(
    picture: np.ndarray, pixels: np.ndarray, skeleton: Skeleton, shown: np.ndarray | None = None
) -> None:
    width = max(1, round(min(picture.shape[:2]) / 280))
    points = [(x, y) for x, y in np.rint(pixels.clip(-9999, 9999)).astype(int).tolist()]
    colours = [PART_COLOURS[part][::-1] for part in skeleton.parts]
    shown = np.ones(len(points), bool) if shown is None else shown
    for parent, child in skeleton.bones:
        if shown[parent] and shown[child]:
            cv2.line(picture, points[parent], points[child], colours[child], width, cv2.LINE_AA)
    for joint in np.flatnonzero(shown):
        cv2.circle(picture, points[joint], width + 1, colours[joint], -1, cv2.LINE_AA)


def label(picture: np.ndarray, text: str, at: Iterable[float]) -> None:
    x, y = (int(np.clip(value, -9999, 9999)) for value in at)
    cv2.putText(
        picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (120, 255, 255), 1, cv2.LINE_AA
    )


def draw_hands(picture: np.ndarray, hands: Iterable[Hand], camera: Camera) -> np.ndarray:
    for hand in hands:
        pixels = camera.project(hand.joints)
        draw_skeleton(picture, pixels, hand.skeleton)
        label(
            picture,
            f"{hand.id} {hand.side} {hand.confidence:.2f}",
            pixels[hand.skeleton.root] + (-40, 22),
        )
    return picture


def draw_bodies(picture: np.ndarray, bodies: Iterable[Body]) -> np.ndarray:
    for body in bodies:
        draw_skeleton(picture, body.pixels, UPPER_BODY, body.joint_confidence > SHOWN_FROM)
        label(picture, f"{body.id} {body.confidence:.2f}", body.pixels[0] + (12, -12))
    return picture


def overlay(
    depth: DepthImage | None, hands: Iterable[Hand], rgb: np.ndarray | None, bodies: Iterable[Body]
) -> np.ndarray:
    """Bodies on colour and hands on depth, side by side where there are both."""
    parts = [] if rgb is None else [draw_bodies(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), bodies)]
    if depth is not None:
        picture = draw_hands(depth_picture(depth), hands, depth.camera)
        height = len(parts[0]) if parts else len(picture)
        parts.append(
            cv2.resize(picture, (max(picture.shape[1] * height // len(picture), 1), height))
        )
    return np.hstack(parts)
