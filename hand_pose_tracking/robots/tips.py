"""Where the hand is in a robot's tree, and where its fingers end. Names play no part."""

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.geometry import apply
from hand_pose_tracking.robots.chain import (
    Point,
    chain_of,
    drivers_of,
    mounting,
    moving_between,
    points_at,
)
from hand_pose_tracking.robots.urdf import Robot

LONGEST_FINGER = 0.35
"""Metres of links from a palm to a tip. What is longer is a limb."""
SHORTEST_BONE = 0.004
EXAMPLE = 'tips={"thumb": LINK, "index": LINK, ...}'


def palm_of(robot: Robot, links: list[str]) -> str:
    """The last link that all of these hang from."""
    shared = [name for name, path in robot.paths.items() if not path]
    for joints in zip(*(robot.paths[link] for link in links), strict=False):
        if len(set(joints)) == 1:
            shared.append(joints[0].child)
    return shared[-1]


def hands_in(robot: Robot) -> list[list[str]]:
    """The tip links of each hand: two to five short branches from one palm."""
    carried: dict[str, list[str]] = {}
    inner = set()
    for link, path in robot.paths.items():
        if moving := [joint.child for joint in path if joint.moves]:
            carried.setdefault(moving[-1], []).append(link)
            inner.update(moving[:-1])
    ends = [_outermost(robot, links) for first, links in carried.items() if first not in inner]
    hands: list[list[str]] = []
    for palm in robot.paths:
        below = [end for end in ends if any(joint.parent == palm for joint in robot.paths[end])]
        if len(below) < 2 or palm_of(robot, below) != palm:
            continue
        drivers = [robot.joints[name] for name in drivers_of(robot, palm, below)]
        wheels = all(joint.kind == "continuous" for joint in drivers)
        if not wheels and max(_length(robot, palm, end) for end in below) < LONGEST_FINGER:
            ends = [end for end in ends if end not in below]
            hands.append(_without_linkages(robot, palm, below))
    return [tips for tips in hands if 2 <= len(tips) <= 5]


def only_hand(robot: Robot, containing: list[str]) -> list[str]:
    hands = hands_in(robot)
    for link in containing:
        hands = [tips for tips in hands if any(same_finger(robot, link, tip, tips) for tip in tips)]
        if not hands:
            raise InputError(f"'{link}' is on no finger that was found. Name them all: {EXAMPLE}")
    if not hands:
        raise InputError(
            f"Found no hand in '{robot.name}': no link has two to five movable fingers. "
            f"If it has one, name its fingertips: {EXAMPLE}"
        )
    if len(hands) > 1:
        found = "; ".join(f"on '{palm_of(robot, tips)}', {', '.join(tips)}" for tips in hands)
        raise InputError(
            f"'{robot.name}' has {len(hands)} hands ({found}). "
            'Choose one by naming a fingertip of it: tips={"thumb": LINK}'
        )
    return hands[0]


def same_finger(robot: Robot, link: str, tip: str, tips: list[str]) -> bool:
    """Whether a link is on the branch that leads to this one of the tips alone."""
    others = {joint for other in tips if other != tip for joint in robot.paths[other]}
    return bool(set(robot.paths[link]) & set(robot.paths[tip]) - others)


def _outermost(robot: Robot, links: list[str]) -> str:
    """Of links that are fixed to the first; the last of equals, as tool frames come last."""
    return max(
        links[::-1], key=lambda link: np.linalg.norm(mounting(robot, links[0], link)[1][:3, 3])
    )


def _length(robot: Robot, palm: str, link: str) -> float:
    below = robot.paths[link][len(robot.paths[palm]) :]
    return float(sum(np.linalg.norm(joint.origin[:3, 3]) for joint in below))


def _without_linkages(robot: Robot, palm: str, ends: list[str]) -> list[str]:
    """A tree cannot close a linkage, so its bars end in mid-air: shorter branches that are driven
    as their finger is."""
    drivers = {end: set(drivers_of(robot, palm, [end])) for end in ends}
    joints = {end: len(moving_between(robot, palm, end)) for end in ends}
    if len(set.union(*drivers.values())) == 1:
        return _jaws(robot, palm, ends, list(joints.values()))
    return [
        end
        for end in ends
        if not any(drivers[end] <= drivers[other] and joints[end] < joints[other] for other in ends)
    ]


def _jaws(robot: Robot, palm: str, ends: list[str], joints: list[int]) -> list[str]:
    """Of branches that one motor moves, the two longest that close on each other."""
    chain = chain_of(robot, palm, [_end(robot, palm, end) for end in ends])
    stroke = np.array([points_at(chain, at) for at in np.linspace(chain.lower, chain.upper, 9)])
    gaps = np.linalg.norm(stroke[:, :, None] - stroke[:, None], axis=3)
    travel, nearest = np.ptp(gaps, axis=0), gaps.min(0)
    closing = np.argwhere(travel >= travel.max() / 2).tolist()
    pair = max(closing, key=lambda ab: (min(joints[n] for n in ab), -nearest[ab[0], ab[1]]))
    return [ends[n] for n in pair]


def centre_line(robot: Robot, palm: str, link: str) -> list[Point]:
    """A point on the axis of each of a finger's joints, and last its tip.

    Files put a hinge's origin anywhere along its axis, as on the face of a motor.
    """
    line, length = [_end(robot, palm, link)], 0.0
    beyond = apply(mounting(robot, palm, line[0][0])[1], line[0][1][None])[0]
    for joint in moving_between(robot, palm, link)[::-1]:
        along, length = beyond @ joint.axis, length + float(np.linalg.norm(beyond))
        near = joint.kind != "prismatic" and abs(along) < 0.3 * length
        line.insert(0, (joint.child, joint.axis * along * near))
        beyond = apply(mounting(robot, palm, joint.parent)[1] @ joint.origin, line[0][1][None])[0]
    return line


def _end(robot: Robot, palm: str, link: str) -> Point:
    """A tip link's origin; but a link that starts at its own hinge ends further out."""
    carrier, pose = mounting(robot, palm, link)
    if not carrier or carrier.kind == "prismatic" or np.linalg.norm(pose[:3, 3]) > SHORTEST_BONE:
        return link, np.zeros(3)
    extent = robot.extents[carrier.child]
    reach = np.linalg.norm(np.cross(extent, carrier.axis), axis=1)
    if len(reach) and SHORTEST_BONE < reach.max() < LONGEST_FINGER:
        return carrier.child, extent[reach.argmax()]
    # With nothing to go by, the last bone is much like the one before it.
    return carrier.child, 0.8 * carrier.origin[:3, 3] @ carrier.origin[:3, :3]
