"""Hand data sets by name: the one place that knows them all."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import MEDIAPIPE, SKELETONS, Skeleton
from hand_pose_tracking.datasets import published
from hand_pose_tracking.datasets.cache import FrameCache, cached
from hand_pose_tracking.datasets.rendered_motion import rendered_motion
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.hands.visibility import exposure
from hand_pose_tracking.synthetic import generate

if TYPE_CHECKING:
    from hand_pose_tracking.datasets.labelled_bag import LabelledBag

GENERATORS: dict[str, Callable[[int], Iterator[LabelledFrame]]] = {
    "rendered_hands": generate.close_ups,
    "rendered_clips": partial(generate.close_ups, moving=True),
    "rendered_scenes": generate.whole_scenes,
    "rendered_surroundings": partial(generate.close_ups, metres=0.5, coarse=1.6),
    "rendered_negatives": generate.negatives,
}
NAMES = (*GENERATORS, *published.READERS, "bag", "rendered_motion")
CACHE_VERSION = 4
"""Raise it when the generator or a reader changes what it gives."""
REACH_METRES = 0.24
"""How much of a frame around its hand is kept for training a pose network."""


def skeleton_of(source: Source) -> Skeleton:
    if source.name not in NAMES:
        raise unknown("hand data set", source.name, NAMES)
    return _bag(source).skeleton if source.name == "bag" else SKELETONS.get(source.name, MEDIAPIPE)


def _bag(source: Source) -> "LabelledBag":
    """Training on other data does without the bag libraries."""
    from hand_pose_tracking.datasets.labelled_bag import LabelledBag

    return LabelledBag(source)


def frames_of(source: Source) -> Iterator[LabelledFrame]:
    if source.name in published.READERS:
        return published.READERS[source.name](source).frames()
    if source.name == "bag":
        return islice(_bag(source).frames(), source.frames)
    if source.name == "rendered_motion":
        return rendered_motion(source.folder, source.frames)
    if not source.frames:
        raise InputError(f"{source.name} has no end. Say how many frames to render.")
    return islice(GENERATORS[source.name](source.seed), source.frames)


def cache_of(source: Source, *, close: bool = False) -> FrameCache:
    """Reads every file once, so that a bad one is named before training starts."""
    key: list[object] = [CACHE_VERSION, source.name, source.frames, source.seed]
    if source.name == "rendered_motion":
        raise InputError("rendered_motion is a test set. Train on rendered_clips.")
    if source.name not in GENERATORS:
        key += [asdict(source), close, source.files()]

    def frames() -> Iterator[LabelledFrame]:
        read = _close_ups(source) if close and source.name not in GENERATORS else frames_of(source)
        yield from tqdm(read, source.name, source.frames, unit="frame", disable=None)

    return FrameCache(cached(key, lambda folder: FrameCache.write(folder, frames())))


def _close_ups(source: Source) -> Iterator[LabelledFrame]:
    """A frame for each hand. In a bag, first all the right hands and then all the left ones."""
    clip, exposures = 0, []
    for sides in ([True], [False]) if source.name == "bag" else ([True, False],):
        last = None
        for frame in frames_of(source):
            hands = np.flatnonzero(np.isin(frame.right, sides))[:1]
            clip += (
                last is None or frame.clip != last.clip or not 0 < frame.stamp - last.stamp < 0.2
            )
            last = frame if len(hands) else None
            if len(hands):
                centre, depth = frame.joints[hands[0]].mean(0), frame.depth
                exposures.append(exposure(depth, frame.joints[hands[0]]))
                middle, reach = (
                    depth.camera.project(centre),
                    REACH_METRES * depth.camera.fx / max(centre[2], 0.1),
                )
                part = depth.part(middle - reach, middle + reach)
                yield replace(
                    frame,
                    depth=part,
                    joints=frame.joints[hands],
                    right=frame.right[hands],
                    clip=clip,
                )
    if exposures and np.median(exposures) < 0.3:
        raise InputError(
            f"The labels of {source.path} do not lie on the hands in its images. "
            "Check their units and frame."
        )
