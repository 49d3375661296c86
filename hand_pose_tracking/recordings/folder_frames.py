"""A folder's images as frames."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hand_pose_tracking.cameras.pairing import FOR_BODIES, FOR_HANDS
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.images import as_rgb, read_image, same_shape
from hand_pose_tracking.recordings.recording import (
    COLOUR_FRAME,
    DEPTH_FRAME,
    NO_CALIBRATION,
    InputSettings,
    Recording,
)
from hand_pose_tracking.recordings.series import Series, chosen, files_of, partners, read_pixels


def folder_recording(series: list[Series], given: InputSettings) -> Recording:
    for_bodies = given.mode == "body"
    deep = [] if for_bodies and not given.calibration else chosen(series, "depth")
    coloured = chosen(series, "colour") if given.wants_colour else []
    previews = [each for each in series if each.kind == "preview"]
    if for_bodies and not coloured:
        coloured = previews
    if not deep and not for_bodies and (previews or given.calibration or not coloured):
        raise InputError(
            f"{given.path} has no depth, which is one channel of 16 bits or of floats. "
            f"{_patterns(series)} {'has 8 bits' if previews else 'is not depth'}. "
            "Save the camera's raw depth, or track colour with --mode body."
        )
    if deep and not given.calibration:
        raise InputError(f"{given.path} {NO_CALIBRATION}")
    depths, colours = files_of(deep), files_of(coloured)
    pairs: list[tuple[Path | None, Path | None]]
    if colours and (for_bodies or not depths):
        pairs = list(zip(partners(colours, depths, FOR_BODIES), colours, strict=True))
    else:
        pairs = list(zip(depths, partners(depths, colours, FOR_HANDS), strict=True))

    def frames() -> Iterator[Frame]:
        for number, (depth, colour) in enumerate(pairs):
            frame = _frame(round(number * NANOSECONDS / given.rate), depth, colour, given)
            yield replace(frame, source=str(colour if for_bodies or not depth else depth))

    counts = [sum(bool(pair[n]) for pair in pairs) for n in (0, 1)]
    read = " and ".join(
        f"{count}{f' of {len(files)}' * (count != len(files))} {kind} images ({_patterns(used)})"
        for kind, count, files, used in zip(
            ("depth", "colour"), counts, (depths, colours), (deep, coloured), strict=True
        )
        if files
    )
    read += f" in {given.path} at {given.rate:g} Hz"
    if all(counts) and given.depth_to_colour is None:
        read += ", taken as aligned"
    if unused := [each for each in series if each not in deep + coloured]:
        read += f", without {_patterns(unused)}"
    return Recording(frames, len(pairs), bool(counts[0]), bool(counts[1]), read)


def _frame(stamp: int, depth: Path | None, colour: Path | None, given: InputSettings) -> Frame:
    frame, settings, lens = Frame(stamp), given.settings, given.calibration
    colour_lens, extrinsics = given.colour_calibration, given.depth_to_colour
    if depth and lens:
        pixels = read_pixels(depth)
        if colour_lens and colour_lens.has_size(pixels) and not lens.has_size(pixels):
            lens, extrinsics = colour_lens, None  # the camera's software has aligned it to colour
        try:
            frame = replace(frame, depth=settings.depth(pixels, lens))
        except InputError as error:
            raise InputError(f"{depth}: {error}") from None
    if not colour:
        return frame if extrinsics is None else replace(frame, frame_id=DEPTH_FRAME)
    stored = read_image(colour, upright=True)
    if frame.depth and extrinsics is None and not same_shape(frame.depth.pixels, stored):
        stored = read_image(colour)  # a phone tags only its colour as turned
    if extrinsics is None:
        return replace(frame, rgb=settings.colour(as_rgb(stored)))
    beside = settings.colour_frame(stamp, COLOUR_FRAME, as_rgb(stored), colour_lens)
    if not frame.depth:
        return beside
    return settings.joined(replace(frame, frame_id=DEPTH_FRAME), beside, extrinsics)


def _patterns(series: list[Series]) -> str:
    names = [each.pattern if len(each.files) > 1 else each.files[0].name for each in series]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
