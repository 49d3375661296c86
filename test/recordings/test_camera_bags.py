"""How a bag's topics, stamps and transforms become frames."""

from dataclasses import replace

import numpy as np
import pytest

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.cameras.pairing import FOR_BODIES, FOR_HANDS, paired
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.geometry import affine, turn
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.bag_output import mcap_writer, write_frames
from hand_pose_tracking.recordings.merging import merged
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.opening import Input

MESSAGES, STEP = bag_messages(), 33_000_000
CAMERA, COLOUR_CAMERA = Camera(60, 60, 32, 24), Camera(90, 90, 48, 27)
DEPTH = DepthImage(np.full((48, 64), 700, np.uint16), 0.001, CAMERA)
RGB = np.zeros((54, 96, 3), np.uint8)
EXTRINSICS = affine(turn(1, 0.02), np.array([0.015, 0.001, 0]))
UNALIGNED = Frame(0, "depth", DEPTH, RGB, (0, "colour"), COLOUR_CAMERA, EXTRINSICS)


def read(path, **options):
    return list(Input(path, **options).open().frames())


def bag(path, frames, recorded=None):
    with mcap_writer(path) as write:
        for number, frame in enumerate(frames):
            for topic, message in MESSAGES.camera(frame).items():
                write(f"/{topic}", message, recorded(number) if recorded else None)
    return path


def test_unaligned_colour_comes_with_its_camera_and_extrinsics(tmp_path):
    write_frames(tmp_path / "a.mcap", [UNALIGNED])
    (frame,) = read(tmp_path / "a.mcap", mode="hands")
    assert frame.colour.camera == COLOUR_CAMERA
    np.testing.assert_allclose(frame.colour.from_depth, EXTRINSICS, atol=1e-12)
    assert read(tmp_path / "a.mcap", mode="hands", colour_for_hands=False)[0].rgb is None


@pytest.mark.parametrize("mode", [None, "hands", "body", "both"])
def test_aligned_depth_is_taken_where_nothing_else_relates_depth_to_colour(tmp_path, mode):
    aligned = Frame(0, "colour", DepthImage(np.ones((54, 96), np.uint16), 0.001, COLOUR_CAMERA))
    with mcap_writer(tmp_path / "a.mcap") as write:
        for topic, message in MESSAGES.camera(replace(UNALIGNED, depth_to_colour=None)).items():
            write(f"/cam/{topic}", message)
        for topic, message in MESSAGES.camera(aligned).items():
            write(f"/cam/{topic.replace('depth', 'aligned_depth_to_color')}", message)
    (frame,) = read(tmp_path / "a.mcap", mode=mode)
    assert frame.colour and frame.frame_id == "colour"


@pytest.mark.parametrize("rates", [(30, 30), (30, 15), (15, 30), (90, 30), (6, 30)])
@pytest.mark.parametrize("offset", [0, 0.01, -0.025])
def test_each_image_has_one_turn_with_the_partner_that_the_rule_gives(rates, offset):
    depths, colours = (
        [round((1 + start + n / rate) * 1e9) for n in range(rate)]
        for rate, start in zip(rates, (0, offset), strict=True)
    )
    frames = list(
        merged(
            [Frame(stamp, f"{stamp}", DEPTH) for stamp in depths],
            [Frame(stamp, rgb=RGB) for stamp in colours],
            lambda depth, colour: replace(depth, rgb=RGB, colour_header=colour.colour_origin),
        )
    )
    pairs = [
        (int(f.frame_id) if f.depth else None, None if f.rgb is None else f.colour_origin[0], f)
        for f in frames
    ]
    depths, colours = ([(stamp, stamp) for stamp in each] for each in (depths, colours))
    for_hands = [(d, c) for d, c, frame in pairs if d and frame.borrowed != "depth"]
    for_bodies = [(c, d) for d, c, frame in pairs if c and frame.borrowed != "colour"]
    assert for_hands == list(paired(depths, colours, FOR_HANDS))
    assert for_bodies == list(paired(colours, depths, FOR_BODIES))


def test_pairing_goes_on_after_a_recorded_loop():
    depths = [Frame(n * STEP, depth=DEPTH) for n in [*range(40), *range(40)]]
    colours = [Frame(n * STEP, rgb=RGB) for n in [*range(43), *range(40)]]
    frames = merged(depths, colours, lambda depth, colour: replace(depth, rgb=RGB))
    assert sum(bool(f.depth) and f.rgb is not None and not f.borrowed for f in frames) == 80


@pytest.mark.parametrize("stamp", [lambda n: 0, lambda n: 5 * 10**9, lambda n: 1000 * n * STEP])
def test_stamps_that_stand_still_or_are_milliseconds_give_way_to_the_bag_s(tmp_path, caplog, stamp):
    frames = [Frame(stamp(n), depth=DEPTH) for n in range(5)]
    path = bag(tmp_path / "a.mcap", frames, recorded=lambda n: 10**18 + n * STEP)
    assert [frame.nanoseconds for frame in read(path)] == [10**18 + n * STEP for n in range(5)]
    assert "times of recording" in caplog.text


def test_a_bag_with_no_time_at_all_is_read_at_the_given_rate(tmp_path):
    path = bag(tmp_path / "a.mcap", [Frame(0, depth=DEPTH)] * 3)
    assert [frame.stamp for frame in read(path, rate=10)] == [0, 0.1, 0.2]


@pytest.mark.parametrize(
    "other",
    [Frame(0, "second", DEPTH), Frame(0, depth=replace(DEPTH, camera=Camera(61, 61, 32, 24)))],
)
def test_two_cameras_on_one_topic_are_refused(tmp_path, other):
    both = [Frame(0, depth=DEPTH), other]
    turns = [replace(both[n % 2], nanoseconds=n * STEP) for n in range(6)]
    with pytest.raises(InputError, match="Two cameras take turns"):
        read(bag(tmp_path / "a.mcap", turns))
    in_order = [replace(both[n // 3], nanoseconds=n * STEP) for n in range(6)]
    assert len(read(bag(tmp_path / "b.mcap", in_order))) == 6


def test_a_camera_info_that_is_elsewhere_can_be_named(tmp_path):
    with mcap_writer(path := tmp_path / "a.mcap") as write:
        write("/depth/image", MESSAGES.depth(MESSAGES.header(0, "a"), DEPTH))
        write("/lens", MESSAGES.camera_info(MESSAGES.header(0, "b"), CAMERA, 64, 48))
    assert read(path, depth_info_topic="/lens")[0].depth.camera == CAMERA
