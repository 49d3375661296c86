"""A bag with a ground-truth topic: a HandArray with the stamp of each labelled depth image."""

from collections.abc import Iterator

import numpy as np

from hand_pose_tracking.cameras.settings import CameraSettings
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import SKELETONS
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.bag_frames import bag_recording
from hand_pose_tracking.recordings.messages import hands_of, nanoseconds_of
from hand_pose_tracking.recordings.rendered import TRUTH_TOPIC

SAME_STAMP = 1_000_000


class LabelledBag:
    def __init__(self, source: Source) -> None:
        self._source, self._bag = source, Bag(source.folder)
        arrays = [
            name for name, topic in self._bag.topics.items() if topic.kind.endswith("/HandArray")
        ]
        if not arrays:
            raise InputError(
                f"{source.path} has no ground truth: a topic of hand_pose_tracking/HandArray."
            )
        self._topic = source.topic or (arrays[0] if len(arrays) == 1 else TRUTH_TOPIC)
        if self._topic not in arrays:
            raise unknown(f"ground-truth topic in {source.path}", self._topic, arrays)
        name = self._bag.first(self._topic).skeleton
        if name not in SKELETONS:
            raise unknown(f"skeleton in {source.path}", name, SKELETONS)
        self.skeleton = SKELETONS[name]

    def frames(self) -> Iterator[LabelledFrame]:
        """Images without a label are left out."""
        size, path = len(self.skeleton.joints), self._source.path
        truth = {}
        for _, message in self._bag.messages([self._topic]):
            hands = hands_of(message)
            if any(
                hand.joints.shape != (size, 3) or not np.isfinite(hand.joints).all()
                for hand in hands
            ):
                raise InputError(f"{path}: a hand on {self._topic} has not {size} finite joints.")
            joints = np.array([hand.joints for hand in hands]).reshape(-1, size, 3)
            truth[nanoseconds_of(message)] = (
                joints,
                np.array([hand.side == "right" for hand in hands], bool),
            )
        stamps, used = np.array(sorted(truth)), 0
        for frame in bag_recording(
            self._bag, None, CameraSettings(), self._source.depth_topic, None, "hands"
        ).frames():
            row = int(np.searchsorted(stamps, frame.nanoseconds - SAME_STAMP))
            nearest = int(stamps[min(row, len(stamps) - 1)])
            if frame.depth and abs(nearest - frame.nanoseconds) <= SAME_STAMP:
                used += 1
                yield LabelledFrame(frame.depth, *truth[nearest], stamp=frame.stamp)
        if not used:
            raise InputError(f"{path}: no label on {self._topic} has the stamp of a depth image.")
