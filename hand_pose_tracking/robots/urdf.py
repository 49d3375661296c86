"""The kinematic tree of a URDF file."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.geometry import affine, apply, turn

KINDS = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar")
MOST_BYTES, MOST_JOINTS = 16_000_000, 2000


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str
    parent: str
    child: str
    origin: np.ndarray
    axis: np.ndarray
    lower: float
    upper: float
    velocity: float
    driver: str
    """The joint that this one mimics, or its own name."""
    multiplier: float = 1.0
    offset: float = 0.0

    @property
    def moves(self) -> bool:
        return self.kind in KINDS[:3]


@dataclass(frozen=True, eq=False)
class Robot:
    name: str
    joints: dict[str, Joint]
    """In the file's order."""
    paths: dict[str, tuple[Joint, ...]]
    """For each link, the joints from the root to it."""
    extents: dict[str, np.ndarray]
    """For each link, points (N, 3) in its frame at which it may end."""


def read_urdf(path: Path) -> Robot:
    with reading(path, "a URDF"):
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES // 10**6} MB.")
        # Editors and shells leave blank lines before the declaration, which ROS's parser allows.
        root = ElementTree.fromstring(path.read_bytes().lstrip())
        if any(map(_needs_xacro, root.iter())):
            raise InputError(
                f"{path} is a xacro file. Expand it first: xacro {path.name} > robot.urdf"
            )
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        if root.tag != "robot":
            raise ValueError(f"its root is <{root.tag}>, not <robot>.")
        links, joints = (_by_name(root, tag) for tag in ("link", "joint"))
        if len(joints) > MOST_JOINTS:
            raise ValueError(f"it has more than {MOST_JOINTS} joints.")
        parsed = {name: _joint(element) for name, element in joints.items()}
        parsed = {name: _driven(joint, parsed) for name, joint in parsed.items()}
        return Robot(
            root.get("name", path.stem),
            parsed,
            _paths(list(links), list(parsed.values())),
            {name: _extent(element) for name, element in links.items()},
        )


def _needs_xacro(element: Element) -> bool:
    """Expanded files often still declare the namespace, and leave `$(find ...)` in mesh paths."""
    values = [value for key, value in element.items() if key != "filename"]
    return "xacro" in element.tag.rpartition("}")[0] or any("${" in value for value in values)


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    names = [element.get("name", "") for element in root.findall(tag)]
    for name, count in Counter(names).items():
        if not name or count > 1:
            raise ValueError(
                f"{count} {tag}s are named '{name}'." if name else f"a {tag} has no name."
            )
    return dict(zip(names, root.findall(tag), strict=True))


def _numbers(owner: Element, tag: str, key: str, *default: float) -> list[float]:
    element = owner.find(tag)
    if element is None or (text := element.get(key)) is None:
        return list(default)
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    if len(values) != len(default) or any(map(math.isnan, values)):
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        name = owner.get("name", owner.tag)
        raise ValueError(f"'{name}' has <{tag} {key}=\"{text}\">, which is not {wanted}.")
    return values


def _origin(owner: Element) -> np.ndarray:
    roll, pitch, yaw = _numbers(owner, "origin", "rpy", 0, 0, 0)
    shift = np.array(_numbers(owner, "origin", "xyz", 0, 0, 0))
    if not np.isfinite([roll, pitch, yaw, *shift]).all():
        raise ValueError(f"'{owner.get('name', owner.tag)}' has an origin that is not finite.")
    return affine(turn(2, yaw) @ turn(1, pitch) @ turn(0, roll), shift)


def _joint(element: Element) -> Joint:
    name, kind = element.get("name", ""), element.get("type", "")
    if kind not in KINDS:
        raise ValueError(f"joint '{name}' has the type '{kind}', not one of {', '.join(KINDS)}.")
    parent, child = (element.find(f"{end}[@link]") for end in ("parent", "child"))
    if parent is None or child is None:
        raise ValueError(f"joint '{name}' needs <parent link=...> and <child link=...>.")
    ends = parent.attrib["link"], child.attrib["link"]
    if kind not in KINDS[:3]:
        return Joint(name, kind, *ends, _origin(element), np.zeros(3), 0, 0, 0, name)
    axis = np.array(_numbers(element, "axis", "xyz", 1, 0, 0))
    if not 0 < (length := np.linalg.norm(axis)) < math.inf:
        raise ValueError(f"joint '{name}' has an axis of length {length:g}.")
    lower, upper, velocity = (
        _numbers(element, "limit", key, 0)[0] for key in ("lower", "upper", "velocity")
    )
    if kind == "continuous":
        lower, upper = -math.pi, math.pi
    elif element.find("limit") is None:
        raise ValueError(f"{kind} joint '{name}' has no <limit>.")
    elif not 0 <= upper - lower < math.inf:
        raise ValueError(f"joint '{name}' has limits from {lower:g} to {upper:g}.")
    mimic = element.find("mimic")
    if mimic is not None and mimic.get("joint", name) == name:
        raise ValueError(f"the <mimic> of joint '{name}' names no other joint.")
    return Joint(
        name,
        kind,
        *ends,
        _origin(element),
        axis / length,
        lower,
        upper,
        velocity if velocity > 0 else math.inf,
        name if mimic is None else mimic.attrib["joint"],
        _numbers(element, "mimic", "multiplier", 1)[0],
        _numbers(element, "mimic", "offset", 0)[0],
    )


def _driven(joint: Joint, joints: dict[str, Joint]) -> Joint:
    """Follows a joint that mimics a mimic joint down to the one that is driven."""
    for _ in joints:
        if (leader := joints.get(joint.driver)) is None:
            raise ValueError(f"joint '{joint.name}' mimics '{joint.driver}', which does not exist.")
        if leader.driver == leader.name:
            return joint
        joint = replace(
            joint,
            driver=leader.driver,
            multiplier=joint.multiplier * leader.multiplier,
            offset=joint.multiplier * leader.offset + joint.offset,
        )
    raise ValueError(f"joint '{joint.name}' is in a circle of mimic joints.")


def _paths(links: list[str], joints: list[Joint]) -> dict[str, tuple[Joint, ...]]:
    below: dict[str, list[Joint]] = {link: [] for link in links}
    above: dict[str, Joint] = {}
    for joint in joints:
        for link in (joint.parent, joint.child):
            if link not in below:
                raise ValueError(
                    f"joint '{joint.name}' names the link '{link}', which does not exist."
                )
        if (other := above.setdefault(joint.child, joint)) is not joint:
            raise ValueError(
                f"link '{joint.child}' is the child of both '{other.name}' and '{joint.name}'."
            )
        below[joint.parent].append(joint)
    if not links:
        raise ValueError("it has no links.")
    if len(reached := [link for link in links if link not in above]) > 1:
        raise ValueError(f"no joint connects the links '{reached[0]}' and '{reached[1]}'.")
    paths: dict[str, tuple[Joint, ...]] = dict.fromkeys(reached, ())
    for link in reached:
        for joint in below[link]:
            paths[joint.child] = (*paths[link], joint)
            reached.append(joint.child)
    if left_out := [link for link in links if link not in paths]:
        raise ValueError(f"the joints above link '{left_out[0]}' form a loop.")
    return paths


def _extent(link: Element) -> np.ndarray:
    """The face centres of its primitive shapes, or else twice its centre of mass."""
    points = []
    shapes = ("geometry/box", "geometry/cylinder", "geometry/sphere")
    for part, tag in product([*link.findall("collision"), *link.findall("visual")], shapes):
        if part.find(tag) is not None:
            half = np.array(_numbers(part, tag, "size", 0, 0, 0)) / 2
            half[2] += _numbers(part, tag, "length", 0)[0] / 2
            points += list(apply(_origin(part), np.vstack([np.diag(half), -np.diag(half)])))
    points = points or [2 * _origin(mass)[:3, 3] for mass in link.findall("inertial")]
    return np.reshape(points, (-1, 3))
