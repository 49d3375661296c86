"""The retargeting score, a still hand's jitter, and the time for a frame beside a peer's."""

import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import FINGERS
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.robots.chain import link_positions
from hand_pose_tracking.robots.retargeter import Retargeter
from hand_pose_tracking.robots.urdf import read_urdf
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

ROBOTS = ("allegro", "leap", "shadow")
PINCHED = 0.025
STILL_FRAMES, SETTLING = 60, 20
Track = Sequence[tuple[float, Hand]]


def _score(urdf: Path, track: Track, positions: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Following is the worst finger's correlation of reach, from the wrist and the root link."""
    tips = Retargeter(urdf).tips
    robot = link_positions(read_urdf(urdf), list(tips.values()), positions)
    joints = np.array([hand.landmarks for _, hand in track])
    human = joints[:, [4 + 4 * FINGERS.index(finger) for finger in tips]] - joints[:, :1]
    reaches = np.linalg.norm([human, robot], axis=3).transpose(2, 0, 1)
    human_gap, gap = (np.linalg.norm(t[:, 0] - t[:, 1], axis=1) for t in (human, robot))
    return {
        "following": min(float(np.corrcoef(pair)[0, 1]) for pair in reaches[1:]),
        "pinch_gap_mm": 1000 * float(gap[human_gap < PINCHED].mean()),
        "pinched_frames": int((human_gap < PINCHED).sum()),
    }


def retargeting_score(urdf: Path, track: Track, repeats: int = 1) -> dict[str, float]:
    retargeter, frames = Retargeter(urdf), [(hand.landmarks, stamp) for stamp, hand in track]
    began = time.thread_time()
    positions = [retargeter.update(*frame) for frame in frames * repeats]
    milliseconds = 1000 * (time.thread_time() - began) / len(positions)
    return _score(urdf, track, positions[: len(frames)]) | {"cpu_ms": milliseconds}


def peer_score(python: str, urdf: Path, track: Track) -> dict[str, float]:
    """Of dex-retargeting's vector optimiser, with the configuration that it ships for this file."""
    # Its hands have z along the fingers, and x out of the palm.
    joints = [
        Rotation.from_quat(hand.orientation).apply(hand.landmarks - hand.position, inverse=True)
        for _, hand in track
    ]
    request = {"urdf": str(urdf.resolve()), "joints": (np.flip(joints, 2) * (-1, 1, 1)).tolist()}
    script = Path(__file__).with_name("retargeting_peer.py")
    done = subprocess.run(
        [python, "-I", script], input=json.dumps(request), capture_output=True, text=True
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"{python} cannot run dex-retargeting: {cause}")
    reply = json.loads(done.stdout.splitlines()[-1])
    return _score(urdf, track, reply["positions"]) | {"cpu_ms": reply["cpu_ms"]}


def still_tracks(tracker: HandTracker, scenes: int = 8) -> list[Track]:
    """Rendered hands that do not move, under fresh sensor noise in each frame."""
    tracks: list[Track] = []
    for seed in range(20, 20 + scenes):
        tracker.reset()
        frames = filmed(staged_scene(seed, STILL_FRAMES, 1, pace=1e9))
        found = ((f.stamp, tracker.update(f.depth.pixels, f.depth.camera, f.stamp)) for f in frames)
        tracks.append([(stamp, hands[0]) for stamp, hands in found if hands])
    return tracks


def jitter_degrees(urdf: Path, tracks: Sequence[Track]) -> list[float]:
    """For each track, the standard deviation of the robot's least steady joint."""
    retargeter, worst = Retargeter(urdf), []
    for track in tracks:
        retargeter.reset()
        positions = [[*retargeter.update(hand.landmarks, stamp).values()] for stamp, hand in track]
        worst.append(float(np.degrees(np.std(positions[SETTLING:], axis=0).max())))
    return worst
