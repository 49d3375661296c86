"""A bag with a ground-truth topic: a HandArray with the stamp of each labelled depth image."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.frame import NANOSECONDS
from hand_pose_tracking.core.geometry import apply
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import SKELETONS
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.bag_frames import bag_recording
from hand_pose_tracking.recordings.bag_layouts import static_transforms
from hand_pose_tracking.recordings.messages import array_of, nanoseconds_of
from hand_pose_tracking.recordings.recording import InputSettings
from hand_pose_tracking.recordings.rendered import TRUTH_TOPIC

SAME_STAMP = 1_000_000
SIDES = {"left": False, "l": False, "right": True, "r": True}
LARGEST_HAND = 0.5
"""Metres."""


class Label(NamedTuple):
    joints: np.ndarray
    right: bool
    frame_id: str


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
        self._transforms = static_transforms(self._bag)

    def frames(self) -> Iterator[LabelledFrame]:
        """Images without a label are left out."""
        truth, path = self._labels(), self._source.path
        stamps, used = np.array(sorted(truth)), False
        depth_only = InputSettings(
            self._bag.path,
            depth_topic=self._source.depth_topic,
            mode="hands",
            colour_for_hands=False,
        )
        for frame in bag_recording(self._bag, depth_only).frames():
            row = int(np.searchsorted(stamps, frame.nanoseconds - SAME_STAMP))
            nearest = int(stamps[min(row, len(stamps) - 1)])
            if frame.depth and abs(nearest - frame.nanoseconds) <= SAME_STAMP:
                used = True
                joints = [self._joints_in(frame.frame_id, label) for label in truth[nearest]]
                yield LabelledFrame(
                    frame.depth,
                    np.reshape(joints, (-1, len(self.skeleton.joints), 3)),
                    np.array([label.right for label in truth[nearest]], bool),
                    stamp=frame.stamp,
                )
        if not used:
            raise InputError(f"{path}: no label on {self._topic} has the stamp of a depth image.")

    def _labels(self) -> dict[int, list[Label]]:
        """By stamp. Several messages may share one, if each has other hands."""
        truth: dict[int, list[Label]] = defaultdict(list)
        ids = defaultdict[int, dict[tuple[int, bool], Label]](dict)
        for _, message in self._bag.messages([self._topic]):
            stamp = nanoseconds_of(message)
            labels, earlier = truth[stamp], dict(ids[stamp])
            for hand in message.hands:
                label = self._label(hand, message)
                if not (other := earlier.get((hand.id, label.right))):
                    ids[stamp][hand.id, label.right] = label
                    labels.append(label)
                elif not np.array_equal(other.joints, label.joints):
                    raise self._error(
                        f"one hand has several labels with the stamp {stamp / NANOSECONDS}. "
                        "Give each label the stamp of its depth image."
                    )
        return truth

    def _label(self, hand: Any, message: Any) -> Label:
        joints, names = array_of(hand.joints), list(self.skeleton.joints)
        if message.skeleton != self.skeleton.name:
            raise self._error(f"the skeleton changes to '{message.skeleton}'.")
        if len(joints) != len(names) or not np.isfinite(joints).all():
            raise self._error(f"a hand has not {len(names)} finite joints.")
        if np.ptp(joints, axis=0).max() > LARGEST_HAND:
            raise self._error(f"a hand is {np.ptp(joints, axis=0).max():.3g} long. Give metres.")
        if (side := hand.side.strip().lower()) not in SIDES:
            raise self._error(f"a hand's side is '{hand.side}'. Give left or right.")
        if sorted(given := list(message.joint_names)) == sorted(names):
            joints = joints[[given.index(name) for name in names]]
        return Label(joints, SIDES[side], message.header.frame_id)

    def _joints_in(self, frame_id: str, label: Label) -> np.ndarray:
        if label.frame_id.lstrip("/") in ("", frame_id.lstrip("/")):
            return label.joints
        if (transform := self._transforms.between(label.frame_id, frame_id)) is None:
            raise self._error(
                f"the labels are in the frame '{label.frame_id}' and the depth in '{frame_id}', "
                "and /tf_static does not join them. Record it, or label in the depth's frame."
            )
        return apply(transform, label.joints)

    def _error(self, fault: str) -> InputError:
        return InputError(f"{self._source.path}, {self._topic}: {fault}")
