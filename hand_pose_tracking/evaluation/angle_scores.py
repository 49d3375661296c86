"""How well joint angles, gestures, `grab` and `pinch` describe a hand."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_tracking.evaluation.real_hands import is_raised, kinect2_hands, spelling_hands
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.inference.weights import shipped
from hand_pose_tracking.kinematics.hand import JOINT_NAMES, MOVING
from hand_pose_tracking.kinematics.inverse import angles_of
from hand_pose_tracking.robots.chain import link_positions
from hand_pose_tracking.robots.urdf import read_urdf
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

SIGNS = {"s": "fist", "d": "pointing", "v": "victory", "f": "ok"} | dict.fromkeys("wiy", "none")
FISTS, POINTERS = "as", "dgl"
LANDMARK_LINKS = (
    "wrist",
    *(f"thumb_{name}" for name in ("cmc_roll_link", "mcp_link", "ip_link", "tip")),
    *(
        f"{finger}_{name}"
        for finger in ("index", "middle", "ring", "little")
        for name in ("mcp_flex_link", "pip_link", "dip_link", "tip")
    ),
)


def raised_hand(tracker: HandTracker, folder: Path) -> list[tuple[float, Hand]]:
    """The raised hand of `kinect2`, with its stamps."""
    stream = kinect2_hands(tracker, folder)
    return [(stamp, hand) for stamp, hands in stream for hand in hands if is_raised(hand)]


def joints_from_angles(hands: Sequence[Hand]) -> np.ndarray:
    """(N, 21, 3): what the shipped URDFs show for the hands' angles, under their palm frames."""
    robots = {
        side: read_urdf(shipped("config") / f"{side}_hand.urdf") for side in ("left", "right")
    }
    shown = []
    for hand in hands:
        links = [f"{hand.side}_{link}" for link in LANDMARK_LINKS]
        local = link_positions(robots[hand.side], links, [hand.angles])[0]
        shown.append(hand.position + Rotation.from_quat(hand.orientation).apply(local))
    return np.array(shown)


def round_trip_mm(hands: Sequence[Hand]) -> float:
    tracked = np.array([hand.landmarks for hand in hands])
    return 1000 * float(np.linalg.norm(joints_from_angles(hands) - tracked, axis=2).mean())


def angle_errors(tracker: HandTracker, scenes: int = 12, frames: int = 30) -> dict[str, float]:
    """Mean degrees between the angles of tracked and true joints, in rendered scenes."""
    errors = []
    for seed in range(40, 40 + scenes):
        tracker.reset()
        for frame in filmed(staged_scene(seed, frames, 1, pace=0.5)):
            truth = angles_of(frame.joints[0], right=bool(frame.right[0]))[MOVING]
            for hand in tracker.update(frame.depth.pixels, frame.depth.camera, frame.stamp)[:1]:
                errors.append(np.abs(list(hand.angles.values()) - truth))
    means = np.degrees(np.mean(errors, axis=0))
    by_joint = dict(zip(JOINT_NAMES, means.tolist(), strict=True))
    return {"mean": float(means.mean()), "frames": len(errors), **by_joint}


def sign_scores(tracker: HandTracker, folder: Path) -> dict[str, Any]:
    """Percentages of `fingerspelling` crops. A missed hand is a wrong gesture, and no grab."""
    used = sorted({*SIGNS, *FISTS, *POINTERS})
    seen = {letter: list(spelling_hands(tracker, folder / letter)) for letter in used}
    named = {k: [hand.gesture if hand else "missed" for hand in seen[k]] for k in SIGNS}

    def over(letters: str, name: str, least: float) -> float:
        hands = [hand for letter in letters for hand in seen[letter]]
        return 100 * float(np.mean([bool(hand) and getattr(hand, name) > least for hand in hands]))

    right = [gesture == SIGNS[k] for k, gestures in named.items() for gesture in gestures]
    return {
        "gestures_right": 100 * float(np.mean(right)),
        "fists_that_grab": over(FISTS, "grab", 0.8),
        "pointers_that_grab": over(POINTERS, "grab", 0.5),
        "fists_that_pinch": over(FISTS, "pinch", 0.5),
        "rings_that_pinch": over("f", "pinch", 0.8),
        "letters": {letter: dict(Counter(gestures)) for letter, gestures in named.items()},
    }
