"""The average hand as a URDF. `python -m` on this module writes the shipped ones anew."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from hand_pose_tracking.core.geometry import unit
from hand_pose_tracking.core.skeleton import FINGERS, PART_COLOURS
from hand_pose_tracking.kinematics import hand

RADIUS = 0.008
SPEED = 20.0
"""Radians a second."""


def describe(side: str) -> str:
    """The root link is the palm's frame: x to the fingers, z out of the back of the hand."""
    mirror = np.array([1 if side == "right" else -1, 1, 1])
    robot = Element("robot", name=f"{side}_hand")
    for part in ("palm", *FINGERS):
        colour = [*np.divide(PART_COLOURS[part], 255), 1]
        SubElement(SubElement(robot, "material", name=part), "color", rgba=_text(colour))

    def link(name: str, parent: str, xyz: ArrayLike, joint: str, kind: str) -> list[Element]:
        hinge = SubElement(robot, "joint", name=joint, type=kind)
        SubElement(hinge, "parent", link=f"{side}_{parent}")
        SubElement(hinge, "child", link=f"{side}_{name}")
        SubElement(hinge, "origin", xyz=_text(xyz))
        return [hinge, SubElement(robot, "link", name=f"{side}_{name}")]

    SubElement(robot, "link", name=f"{side}_palm")
    behind = np.linalg.norm(hand.AVERAGE_BASES[1:].mean(0)) / 2
    mount, wrist = link("wrist", "palm", (-behind, 0, 0), "wrist", "fixed")
    axes = (hand.AVERAGE_PALM * mirror * mirror[:, None]).T[[1, 0, 2]] * [[1], [-1], [1]]
    mount[-1].set("rpy", _text(Rotation.from_matrix(axes).as_euler("xyz")))
    names = iter(hand.JOINT_NAMES)
    for digit, finger in enumerate(FINGERS):
        parent, offset = "wrist", hand.AVERAGE_BASES[digit] * mirror
        _bone(wrist, offset, "palm")
        angles, lengths = np.flatnonzero(hand.MOVING[digit]), iter(hand.AVERAGE_LENGTHS[digit])
        for angle in angles:
            name = next(names)
            hinge, moved = link(f"{name}_link", parent, offset, name, "revolute")
            SubElement(hinge, "axis", xyz=_text(hand.AXES[angle] * mirror * mirror[0]))
            # Rounded outwards, so that an angle at its limit is within the file's.
            least, most = (
                _text(hand.LEAST[digit, angle] - 1e-6),
                _text(hand.MOST[digit, angle] + 1e-6),
            )
            SubElement(hinge, "limit", lower=least, upper=most, effort="1", velocity=_text(SPEED))
            parent, offset = f"{name}_link", np.zeros(3)
            if angle in angles[-3:]:
                _bone(moved, offset := np.array([0, next(lengths), 0]), finger)
        link(f"{finger}_tip", parent, offset, f"{finger}_end", "fixed")
    ElementTree.indent(robot)
    heading = '<?xml version="1.0"?>\n<!-- Written by kinematics/description.py -->'
    return f"{heading}\n{ElementTree.tostring(robot, 'unicode')}\n"


def _bone(link: Element, end: np.ndarray, material: str) -> None:
    """A rod from the link's origin, with a ball at its end."""
    x, y, z = unit(end)
    rod = {"length": _text(np.linalg.norm(end))}
    rpy = (0, np.arccos(z), np.arctan2(y, x))
    for shape, centre, size in (("cylinder", end / 2, rod), ("sphere", end, {})):
        visual = SubElement(link, "visual")
        SubElement(visual, "origin", xyz=_text(centre), rpy=_text(rpy))
        SubElement(SubElement(visual, "geometry"), shape, size, radius=_text(RADIUS))
        SubElement(visual, "material", name=material)


def _text(values: ArrayLike) -> str:
    return " ".join(f"{value:.10g}" for value in np.round(np.ravel(values), 6) + 0.0)


if __name__ == "__main__":
    for name in ("left", "right"):
        Path("config", f"{name}_hand.urdf").write_text(describe(name))
