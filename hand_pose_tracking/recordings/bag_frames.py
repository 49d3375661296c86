"""A bag's camera topics as frames."""

import logging
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.image_messages import colour_pixels, depth_pixels
from hand_pose_tracking.core.clock import LONGEST_GAP
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.recordings.bag import Bag, Entry
from hand_pose_tracking.recordings.bag_layouts import DriverLayout, layout_of
from hand_pose_tracking.recordings.merging import merged
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.recording import NO_CALIBRATION, InputSettings, Recording

Clock = Callable[[Entry, int], int]
"""The stamp of an image, given its number."""

logger = logging.getLogger(__name__)


def bag_recording(bag: Bag, given: InputSettings) -> Recording:
    layout = layout_of(bag)
    for name, kind, known in [
        (given.depth_topic, "image", layout.images),
        (given.colour_topic, "image", layout.images),
        (given.depth_info_topic, "CameraInfo", bag.of_kind(topics.CAMERA_INFO)),
        (given.colour_info_topic, "CameraInfo", bag.of_kind(topics.CAMERA_INFO)),
    ]:
        if name and name not in known:
            raise unknown(f"{kind} topic in {bag.path}", name, known or ["none"])
    depth, colour = _image_topics(layout, given)
    if depth and not (given.calibration or given.depth_info_topic or layout.info_topic(depth)):
        if given.mode != "body":
            raise InputError(f"{bag.path} {NO_CALIBRATION}")
        depth = None
    chosen = [topic for topic in (depth, colour) if topic]
    if not chosen:
        raise InputError(
            f"{bag.path} has no camera images to use. Its topics: {', '.join(sorted(bag.topics))}."
        )
    clock, extrinsics = _clock(bag, chosen, given.rate), given.depth_to_colour
    if depth and colour and extrinsics is None:
        extrinsics = layout.extrinsics(depth, colour)

    def frames() -> Iterator[Frame]:
        return merged(
            _stream(layout, given, depth, clock, is_depth=True) if depth else (),
            _stream(layout, given, colour, clock, is_depth=False) if colour else (),
            partial(given.settings.joined, extrinsics=extrinsics),
        )

    count = max(bag.topics[topic].count for topic in chosen)
    read = f"{' and '.join(chosen)} in {bag.path}"
    return Recording(frames, count, bool(depth), bool(colour), read)


def _image_topics(layout: DriverLayout, given: InputSettings) -> tuple[str | None, str | None]:
    offered = [] if given.depth_topic else layout.depth_topics()
    depth = given.depth_topic or topics.only_camera(offered, "depth", "--depth-topic")
    if not given.wants_colour:
        return depth, None
    try:
        colour = given.colour_topic or topics.only_camera(
            layout.colour_topics(depth), "colour", "--color-topic"
        )
    except InputError as error:
        if given.mode != "hands":
            raise
        logger.warning("Hands get no colour. %s", error)
        return depth, None
    aligned = topics.only_camera([name for name in offered if "_to_" in name], "depth", "")
    if depth and colour and aligned and not (given.calibration or given.depth_info_topic):
        # Hands keep to the sensor's own depth, which is sharper, where colour can be related to it.
        unrelated = layout.extrinsics(depth, colour) is None and given.colour_for_hands
        if layout.info_topic(aligned) and (given.mode == "body" or unrelated):
            return aligned, colour
    return depth, colour


def _clock(bag: Bag, images: list[str], rate: float) -> Clock:
    """The headers' stamps, unless those of a topic stand still or are not in seconds."""
    faulty, timeless = [], False
    for topic in images:
        first = islice(bag.entries([topic]), 8)
        times = np.array([(nanoseconds_of(each.message), each.nanoseconds) for each in first])
        if len(times) > 1:
            stated, recorded = np.diff(times, axis=0).T
            leaping = stated.min() > max(LONGEST_GAP * NANOSECONDS, 100 * recorded.mean())
            if not stated.any() or (leaping and recorded.mean() > NANOSECONDS / 1000):
                faulty.append(topic)
                timeless |= not recorded.any()
    if not faulty:
        return lambda image, number: nanoseconds_of(image.message)
    logger.warning(
        "The stamps on %s stand still or are not in seconds. Using %s instead.",
        " and ".join(faulty),
        f"--fps {rate:g}" if timeless else "the times of recording",
    )
    if timeless:
        return lambda image, number: round(number * NANOSECONDS / rate)
    return lambda image, number: image.nanoseconds


def _stream(
    layout: DriverLayout, given: InputSettings, topic: str, clock: Clock, *, is_depth: bool
) -> Iterator[Frame]:
    bag, settings = layout.bag, given.settings
    lens = given.calibration if is_depth else given.colour_calibration
    info = given.depth_info_topic if is_depth else given.colour_info_topic
    info = None if lens else info or layout.info_topic(topic)
    lens = layout.calibration(bag.first(info)) if info else lens

    def decoded(image: Entry, stamp: int) -> Frame:
        if is_depth and lens:
            scaled = replace(settings, depth_unit=settings.depth_unit or layout.depth_unit(image))
            depth = scaled.depth(depth_pixels(image.message), lens, topic)
            return Frame(stamp, layout.frame_id(image), depth)
        rgb = colour_pixels(image.message)
        return settings.colour_frame(stamp, layout.frame_id(image), rgb, lens, topic)

    frame_ids, lenses = _OneCamera(topic, "frame_ids"), _OneCamera(info or "", "calibrations")
    count, good, stamp, first_error, waiting = 0, 0, 0, None, None
    for entry in bag.entries([topic, info or topic]):
        if entry.topic == info:
            # After a change of size, an image may come before its calibration.
            lens, image = layout.calibration(entry.message), waiting
            lenses.check(lens.k, stamp)
        else:
            image, stamp, count = entry, clock(entry, count), count + 1
            frame_ids.check(layout.frame_id(entry), stamp)
        if image:
            try:
                frame, waiting = decoded(image, stamp), None
            except InputError as error:
                first_error, waiting = first_error or error, image
            else:
                good += 1
                yield replace(frame, source=str(image.file))
    if not good and (is_depth or given.mode != "hands"):
        raise InputError(f"No image on {topic} in {bag.path} is usable. {first_error}")
    if good < count:
        logger.warning(
            "Skipped %d bad images on %s. The first: %s", count - good, topic, first_error
        )


class _OneCamera:
    """Refuses a topic on which two cameras take turns. One may follow another."""

    def __init__(self, topic: str, what: str) -> None:
        self._topic, self._what = topic, what
        self._current: Hashable = None
        self._previous: Hashable = None
        self._changed = 0

    def check(self, camera: Hashable, stamp: int) -> None:
        if camera == self._current:
            return
        if camera == self._previous and abs(stamp - self._changed) < NANOSECONDS / 2:
            raise InputError(
                f"Two cameras take turns on {self._topic}, with the {self._what} {camera!r} and "
                f"{self._current!r}. Record each in a namespace of its own."
            )
        self._previous, self._current, self._changed = self._current, camera, stamp
