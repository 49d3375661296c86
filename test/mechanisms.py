"""Hands and robots of our own making, for the tests of angles, gestures and robots."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_tracking import Hand
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.inference.weights import shipped
from hand_pose_tracking.kinematics import hand as model

RIGHT_URDF, LEFT_URDF = (shipped("config") / f"{side}_hand.urdf" for side in ("right", "left"))
# Degrees: a finger's knuckle and two hinges; a thumb's roll, spread, twist and two hinges.
FINGERS = {"|": (5, 5, 3), ".": (80, 100, 60), "o": (45, 55, 35)}
THUMBS = {
    "out": (-15, 65, -55, 0, -5),
    "beside": (-20, 28, -55, 5, 5),
    "across": (-85, 42, -35, 40, 45),
    "pinching": (-72, 48, -40, 18, 22),
}


def angles_for(fingers="||||", thumb="out", spread=(8, 0, -6, -14)):
    angles = np.zeros((5, 6))
    angles[0, model.MOVING[0]] = THUMBS[thumb]
    angles[1:, [model.FLEX, model.MIDDLE, model.END]] = [FINGERS[mark] for mark in fingers]
    angles[1:, model.SPREAD] = np.where([mark == "|" for mark in fingers], spread, 0)
    return np.radians(angles)


def joints_for(angles, side="right", size=1.0):
    digits = model.forward(model.AVERAGE_BASES, model.AVERAGE_LENGTHS, angles)[0].reshape(20, 3)
    return np.vstack([np.zeros(3), digits]) * (1 if side == "right" else -1, 1, 1) * size


OPEN, FIST, PINCH = angles_for(), angles_for("....", "across"), angles_for("o|||", "pinching")


def hand_of(joints, side="right", id_=1, confidence=0.9, seen=0.9):
    seen = np.broadcast_to(seen, 21)
    return Hand.of(id_, confidence, joints, seen, MEDIAPIPE, right=side == "right")


def anywhere(rng, joints):
    return Rotation.from_quat(rng.normal(size=4)).apply(joints) + rng.normal((0, 0, 0.7), 0.1)


def joint(name, parent, xyz, kind="revolute", axis="0 1 0", limits=(0, 1.6), rpy="0 0 0", extra=""):
    """With its child link, which is named `name` too."""
    return (
        f'<link name="{name}"/><joint name="{name}" type="{kind}"><parent link="{parent}"/>'
        f'<child link="{name}"/><origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>'
        f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="1" velocity="3"/>{extra}</joint>'
    )


def robot(*parts):
    return f'<?xml version="1.0"?>\n<robot name="made"><link name="base"/>{"".join(parts)}</robot>'


def gripper(palm="base", prefix=""):
    slide = {"kind": "prismatic", "limits": (0, 0.04)}
    mimic = f'<mimic joint="{prefix}a"/>'
    return joint(f"{prefix}a", palm, "0 0 0.06", axis="0 1 0", **slide) + joint(
        f"{prefix}b", palm, "0 0 0.06", axis="0 -1 0", extra=mimic, **slide
    )


def coupled_hand(fingers=4, palm="base", side="right", tips=True):
    """Fingers f0... point along z and bend to x, each by one motor. The thumb is t."""
    sign, parts = 1 if side == "right" else -1, []
    for n in reversed(range(fingers)):
        mimic = f'<mimic joint="f{n}_0" multiplier="1.1" offset="0.05"/>'
        parts += [
            joint(f"f{n}_0", palm, f"0 {sign * (0.03 - 0.022 * n)} 0.1"),
            joint(f"f{n}_1", f"f{n}_0", "0 0 0.045", limits=(0, 1.7), extra=mimic),
            joint(f"f{n}", f"f{n}_1", "0 0 0.045", "fixed") * tips,
        ]
    parts += [
        joint("t_0", palm, f"0.01 {sign * 0.03} 0.03", axis=f"0 0 {-sign}", limits=(0, 1.9)),
        joint("t_1", "t_0", f"0 {sign * 0.015} 0", axis=f"{sign} 0 0", limits=(0, 1.3)),
        joint("t_2", "t_1", f"0 {sign * 0.05} 0", axis=f"{sign} 0 0", limits=(0, 1.3)),
        joint("t", "t_2", f"0 {sign * 0.04} 0", "fixed") * tips,
    ]
    return "".join(parts)


def arm():
    """It ends in the link `flange`, and carries a camera."""
    swing = {"limits": (-3, 3)}
    return (
        joint("shoulder", "base", "0 0 0.3", axis="0 0 1", **swing)
        + joint("elbow", "shoulder", "0.4 0 0", rpy="0.3 1 -2", **swing)
        + joint("flange", "elbow", "0.3 0 0.1", "continuous", rpy="1 0.2 0.5", **swing)
        + joint("camera", "flange", "0.1 0 0", "fixed")
    )


def saved(folder, text):
    (path := folder / "robot.urdf").write_text(text)
    return path
