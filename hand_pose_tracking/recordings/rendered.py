"""Rendered scenes as recordings, and as bags with their true joints."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.bag_output import mcap_writer
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.recording import Recording
from hand_pose_tracking.recordings.writers import spare_recording
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

TRUTH_TOPIC = "/ground_truth"
DEMO_SEED = 3


def frame_of(labelled: LabelledFrame) -> Frame:
    return Frame(round(labelled.stamp * NANOSECONDS), depth=labelled.depth)


def demo_frames(frames: int) -> Iterator[LabelledFrame]:
    return filmed(staged_scene(DEMO_SEED, frames, hands=2))


def demo_recording(frames: int = 240) -> Recording:
    return Recording(
        lambda: map(frame_of, demo_frames(frames)),
        frames,
        has_depth=True,
        has_colour=False,
        description="a rendered scene",
    )


def write_labelled_bag(path: Path, frames: Iterable[LabelledFrame]) -> None:
    if path.suffix != ".mcap":
        raise InputError(f"Cannot write {path}. End the bag's name in .mcap.")
    spare_recording(path)
    messages, certain = bag_messages(), np.ones(len(MEDIAPIPE.joints))
    with atomic(path) as draft, mcap_writer(draft) as write:
        for labelled in frames:
            frame = frame_of(labelled)
            header = messages.header(frame.nanoseconds, frame.frame_id)
            hands = [
                Hand.of(number, 1.0, joints, certain, MEDIAPIPE, right=bool(right))
                for number, (joints, right) in enumerate(
                    zip(labelled.joints, labelled.right, strict=True)
                )
            ]
            for topic, message in messages.camera(frame).items():
                write(f"/{topic}", message)
            write(TRUTH_TOPIC, messages.hands(header, hands, MEDIAPIPE))
