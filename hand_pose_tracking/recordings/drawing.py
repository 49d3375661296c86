"""Skeletons drawn over the frames that they came from. All pictures are BGR."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import cv2
import numpy as np

from hand_pose_tracking.body.body import IN_VIEW, Body
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import PART_COLOURS, UPPER_BODY, Skeleton
from hand_pose_tracking.hands.hand import Hand

DIMMED_BELOW = 0.5
AXIS_METRES = 0.04
AXIS_COLOURS = ((0, 0, 255), (0, 255, 0), (255, 0, 0))
"""Red, green and blue for x, y and z, as in RViz."""
FONT, BACKGROUND = cv2.FONT_HERSHEY_SIMPLEX, (38, 34, 32)

Box = np.ndarray
"""(2, 2): the least and the greatest column and row."""


def depth_picture(depth: DepthImage, near: float = 0.2, span: float = 1.6) -> np.ndarray:
    """Light where near, dark where far, black where invalid."""
    farness = cv2.convertScaleAbs(
        depth.pixels, alpha=255 * depth.unit / span, beta=-255 * near / span
    )
    grey = cv2.LUT(farness, (35 + 190 * np.linspace(1, 0, 256) ** 2).astype(np.uint8))
    grey *= (depth.pixels > 0) & (depth.pixels < np.inf)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def draw_skeleton(
    picture: np.ndarray,
    pixels: np.ndarray,
    skeleton: Skeleton,
    shown: np.ndarray | None = None,
    doubtful: np.ndarray | None = None,
) -> None:
    width, points = _line_width(picture), _points(pixels)
    colours = np.array([PART_COLOURS[part][::-1] for part in skeleton.parts])
    if doubtful is not None:
        colours[doubtful] = 0.25 * colours[doubtful] + 45
    shown, colours = np.ones(len(points), bool) if shown is None else shown, colours.tolist()
    for parent, child in skeleton.bones:
        if shown[parent] and shown[child]:
            cv2.line(picture, points[parent], points[child], colours[child], width, cv2.LINE_AA)
    for joint in np.flatnonzero(shown):
        cv2.circle(picture, points[joint], width + 1, colours[joint], -1, cv2.LINE_AA)


def label(picture: np.ndarray, text: str, at: Iterable[float]) -> None:
    """`at` is the left end of the text's baseline."""
    (x, y), (width, height) = _points(np.array([*at])[None])[0], _text_size(picture, text)
    cv2.rectangle(picture, (x - 2, y - height + 4), (x + width - 3, y + 3), BACKGROUND, -1)
    cv2.putText(picture, text, (x, y), FONT, _text_scale(picture), (120, 255, 255), 1, cv2.LINE_AA)


def label_beside(picture: np.ndarray, text: str, own: Box, taken: Sequence[Box]) -> Box:
    """Writes next to a box, on the side where it covers the least of those that are taken."""
    size, frame = np.array(_text_size(picture, text)), np.array(picture.shape[1::-1])
    (left, top), (right, bottom), (x, y) = *own, own.mean(0) - size / 2
    corners = np.array([(x, bottom), (x, top - size[1]), (right, y), (left - size[0], y)])
    boxes = [np.array([c, c + size]) for c in corners.clip(0, np.maximum(frame - size, 0))]

    def covered(box: Box) -> int:
        sides = (np.minimum(box[1], other[1]) - np.maximum(box[0], other[0]) for other in taken)
        return round(sum(side.clip(0).prod() for side in sides))

    best = min(boxes, key=covered)
    label(picture, text, (best[0, 0] + 2, best[1, 1] - 4))
    return best


def draw_hands(
    picture: np.ndarray, hands: Sequence[Hand], project: Callable[[np.ndarray], np.ndarray]
) -> list[Box]:
    """Gives the box of each."""
    boxes = []
    for hand in hands:
        ends = hand.position + AXIS_METRES * _rotation(hand.orientation).T
        origin, *tips = _points(project(np.vstack([hand.position, ends])))
        pixels = project(hand.joints)
        draw_skeleton(picture, pixels, hand.skeleton, None, hand.joint_confidence < DIMMED_BELOW)
        for tip, colour in zip(tips, AXIS_COLOURS, strict=True):
            cv2.arrowedLine(picture, origin, tip, colour, _line_width(picture), cv2.LINE_AA, 0, 0.2)
        if ray := hand.ray:
            start, end = _points(project(ray.origin + np.outer((0, 0.1), ray.direction)))
            cv2.arrowedLine(picture, start, end, (255, 255, 255), 1, cv2.LINE_AA)
        # The flesh reaches beyond the joints.
        margin = 0.12 * np.ptp(pixels, axis=0).max() + 3
        boxes.append(np.array([pixels.min(0) - margin, pixels.max(0) + margin]))
    return boxes


def overlay(
    depth: DepthImage | None,
    hands: Sequence[Hand],
    rgb: np.ndarray | None,
    bodies: Sequence[Body],
    *,
    colour: ColourImage | None = None,
    number: int | None = None,
) -> np.ndarray:
    """Everything on `rgb`, if `colour` tells where its camera stands. Else bodies on colour and
    hands on depth, side by side where there are both."""
    parts = []
    if rgb is not None:
        picture = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        for body in bodies:
            shown, doubtful = (
                body.joint_confidence > IN_VIEW,
                body.joint_confidence < DIMMED_BELOW,
            )
            draw_skeleton(picture, body.pixels, UPPER_BODY, shown, doubtful)
        boxes = draw_hands(picture, hands, colour.project) if colour else []
        parts.append(_labelled(picture, hands if colour else [], boxes, bodies))
    if depth is not None and not (colour and parts):
        picture = depth_picture(depth)
        picture = _labelled(picture, hands, draw_hands(picture, hands, depth.camera.project), [])
        height = len(parts[0]) if parts else len(picture)
        parts.append(
            cv2.resize(picture, (max(picture.shape[1] * height // len(picture), 1), height))
        )
    picture = np.hstack(parts)
    if number is not None:
        label(picture, str(number), (2, _text_size(picture, "0")[1] - 4))
    return picture


def _labelled(
    picture: np.ndarray, hands: Sequence[Hand], boxes: list[Box], bodies: Sequence[Body]
) -> np.ndarray:
    texts = [
        f"{hand.id} {hand.side} {hand.confidence:.2f} {hand.gesture}".removesuffix(" none")
        for hand in hands
    ]
    texts += [f"{body.id} {body.confidence:.2f}" for body in bodies]
    head = np.array([[-1.0], [1.0]]) * len(picture) / 12
    taken = boxes + [body.pixels[0] + head for body in bodies]
    for number, text in enumerate(texts):
        taken.append(label_beside(picture, text, taken[number], taken))
    return picture


def robot_panel(
    height: int, hands: Sequence[Hand], outlines: Mapping[int, Mapping[str, np.ndarray]]
) -> np.ndarray:
    """The robot's hand for a left hand above that for a right one, each turned as the human's."""
    side = height // 2
    panel = np.full((height, side, 3), BACKGROUND, np.uint8)
    for row, name in enumerate(("left", "right")):
        cell = panel[row * side : (row + 1) * side]
        hand = min((h for h in hands if h.side == name), key=lambda h: h.id, default=None)
        if hand and cell.size:
            _draw_robot(cell, outlines[hand.id], _rotation(hand.orientation))
            label(cell, f"{hand.id} {name}: robot", (4, side - 8))
    return panel


def _draw_robot(cell: np.ndarray, outline: Mapping[str, np.ndarray], turn: np.ndarray) -> None:
    # By the longest finger's length, which bending does not change.
    reach = max(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in outline.values())
    wrist = next(iter(outline.values()))[0]
    links = []
    for finger, line in outline.items():
        seen = (line - wrist - (0.45 * reach, 0, 0)) @ turn.T * (0.72 * len(cell) / reach)
        points = _points(seen[:, :2] + len(cell) / 2)
        for n in range(len(line) - 1):
            colour = PART_COLOURS[finger][::-1] if n else (150, 150, 150)
            links.append((seen[n : n + 2, 2].mean(), points[n], points[n + 1], colour))
    width = max(len(cell) // 28, 2)
    for _, start, end, colour in sorted(links, reverse=True):  # the farthest first
        cv2.line(cell, start, end, BACKGROUND, width + 3, cv2.LINE_AA)
        cv2.line(cell, start, end, colour, width, cv2.LINE_AA)
        for joint in (start, end):
            cv2.circle(cell, joint, max(width // 4, 1), BACKGROUND, -1, cv2.LINE_AA)


def _rotation(quaternion: np.ndarray) -> np.ndarray:
    axis, w = quaternion[:3], quaternion[3]
    sine = np.linalg.norm(axis) + 1e-12
    return cv2.Rodrigues(axis / sine * 2 * np.arctan2(sine, w))[0]


def _points(pixels: np.ndarray) -> list[tuple[int, int]]:
    return [
        (x, y) for x, y in np.rint(np.nan_to_num(pixels).clip(-9999, 9999)).astype(int).tolist()
    ]


def _line_width(picture: np.ndarray) -> int:
    return max(1, round(min(picture.shape[:2]) / 280))


def _text_scale(picture: np.ndarray) -> float:
    return 0.45 * max(1, min(picture.shape[:2]) / 540)


def _text_size(picture: np.ndarray, text: str) -> tuple[int, int]:
    """With its margins."""
    (width, height), _ = cv2.getTextSize(text, FONT, _text_scale(picture), 1)
    return width + 5, height + 7
