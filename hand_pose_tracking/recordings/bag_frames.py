"""A bag's camera topics as frames."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.image_messages import colour_pixels, depth_pixels, is_depth
from hand_pose_tracking.cameras.settings import CameraSettings
from hand_pose_tracking.core.errors import InputError, unknown
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.messages import nanoseconds_of
from hand_pose_tracking.recordings.recording import Recording

NO_CALIBRATION = (
    "has no calibration for its depth. Give --intrinsics FX FY CX CY or --camera-info FILE."
)
SAME_MOMENT = 16_000_000
"""Nanoseconds within which a depth and a colour image are one frame."""

logger = logging.getLogger(__name__)


def bag_recording(
    bag: Bag,
    calibration: Calibration | None,
    settings: CameraSettings,
    depth_topic: str | None,
    colour_topic: str | None,
    mode: str | None,
) -> Recording:
    images = [
        name
        for name, topic in bag.topics.items()
        if topic.kind in (topics.IMAGE, topics.COMPRESSED)
    ]
    for topic in (depth_topic, colour_topic):
        if topic and topic not in images:
            raise unknown(f"image topic in {bag.path}", topic, images)
    deep = [name for name in images if is_depth(bag.first(name))]
    if not depth_topic:
        # Infrared has depth's encodings, so names decide where they can.
        named = [name for name in deep if topics.looks_like_depth(name)] or [
            n for n in deep if topics.looks_like_colour(n)
        ]
        aligned = [name for name in named if "_to_" in name and mode == "body"]
        depth_topic = topics.only_camera(aligned or named, "depth", "--depth-topic")
    if mode == "hands":
        colour_topic = None
    elif not colour_topic:
        coloured = [name for name in images if name not in deep and topics.looks_like_colour(name)]
        colour_topic = topics.only_camera(coloured, "colour", "--color-topic")
    info = _info_topic(bag, depth_topic) if depth_topic and not calibration else None
    if depth_topic and not calibration and not info:
        if mode != "body":
            raise InputError(f"{bag.path} {NO_CALIBRATION}")
        depth_topic = None
    chosen = [topic for topic in (depth_topic, colour_topic) if topic]
    if not chosen:
        raise InputError(
            f"{bag.path} has no camera images to use. Its topics: {', '.join(sorted(bag.topics))}."
        )
    logger.info("Reading %s.", " and ".join(chosen))

    def stream(topic: str | None) -> Iterator[Frame]:
        if not topic:
            return
        own_info = info if topic == depth_topic else None
        lens = Calibration.of_message(bag.first(own_info)) if own_info else calibration
        good, skipped, first_error, waiting = 0, 0, None, None
        for name, message in bag.messages([topic, own_info or topic]):
            if name == own_info:
                lens, message = Calibration.of_message(message), waiting
                if message is None:
                    continue
                skipped -= 1  # after a change of size, an image may come before its calibration
            frame, waiting = Frame(nanoseconds_of(message), message.header.frame_id), None
            try:
                if topic == depth_topic and lens:
                    yield replace(frame, depth=settings.depth(depth_pixels(message), lens, topic))
                else:
                    yield replace(frame, rgb=settings.colour(colour_pixels(message)))
                good += 1
            except InputError as error:
                skipped, first_error, waiting = skipped + 1, first_error or error, message
        if not good:
            raise InputError(f"No image on {topic} in {bag.path} is usable. {first_error}")
        if skipped:
            logger.warning(
                "Skipped %d bad images on %s. The first: %s", skipped, topic, first_error
            )

    count = max(bag.topics[topic].count for topic in chosen)
    return Recording(
        lambda: _merged(stream(depth_topic), stream(colour_topic)),
        count,
        bool(depth_topic),
        bool(colour_topic),
    )


def _info_topic(bag: Bag, image: str) -> str | None:
    infos = [name for name, topic in bag.topics.items() if topic.kind == topics.CAMERA_INFO]
    if (beside := topics.info_topic(image)) in infos:
        return beside
    # Under another name, it must at least be of the same optical frame.
    frame_id = bag.first(image).header.frame_id
    same = [name for name in infos if bag.first(name).header.frame_id == frame_id]
    return same[0] if len(same) == 1 else None


def _merged(depths: Iterator[Frame], colours: Iterator[Frame]) -> Iterator[Frame]:
    depth, colour = next(depths, None), next(colours, None)
    while depth and colour:
        lead = colour.nanoseconds - depth.nanoseconds
        if lead > SAME_MOMENT:
            yield depth
            depth = next(depths, None)
        elif lead < -SAME_MOMENT:
            yield colour
            colour = next(colours, None)
        else:
            yield replace(
                depth, rgb=colour.rgb, colour_header=(colour.nanoseconds, colour.frame_id)
            )
            depth, colour = next(depths, None), next(colours, None)
    for last, rest in ((depth, depths), (colour, colours)):
        if last:
            yield last
            yield from rest
