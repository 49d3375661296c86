import bz2
from contextlib import suppress
from dataclasses import fields

import lz4.frame
import numpy as np
import pytest
import zstandard
from mcap.reader import SeekingReader
from rosbags import rosbag1, rosbag2

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.recordings.bag_output import mcap_writer
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.opening import Input
from hand_pose_tracking.recordings.records import unpacked
from hand_pose_tracking.recordings.types import typestore

CAMERA = Camera(150, 150, 80, 60)
DEPTHS = np.random.default_rng(0).integers(500, 900, (60, 120, 160)).astype(np.uint16)
MESSAGES = bag_messages()


def contents(numbers=range(60), prefix="/cam"):
    for number in numbers:
        header = MESSAGES.header(number * 33_000_000, "optical")
        yield f"{prefix}/depth/image_raw", MESSAGES.image(header, DEPTHS[number], "16UC1")
        yield f"{prefix}/depth/camera_info", MESSAGES.camera_info(header, CAMERA, 160, 120)


def write_mcap(path, messages):
    with mcap_writer(path) as write:
        for topic, message in messages:
            write(topic, message)
    return path


def write_bag(folder, form):
    storage, _, compression = form.partition(" ")
    store, connections = typestore(ros1=storage == "ros1"), {}
    if storage == "ros1":
        writer = rosbag1.Writer(path := folder / "one.bag")
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(
            path := folder / "two", version=8, storage_plugin=rosbag2.StoragePlugin[storage]
        )
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    with writer:
        for number, (topic, message) in enumerate(contents()):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if storage == "ros1":
                values = {
                    field.name: getattr(message, field.name.lower())
                    for field in fields(store.types[kind])
                }
                values["header"] = store.types["std_msgs/msg/Header"](
                    0, message.header.stamp, "optical"
                )
                serialised = store.serialize_ros1(store.types[kind](**values), kind)
            else:
                serialised = store.serialize_cdr(message, kind)
            writer.write(connections[topic], number, serialised)
    return path


def read(path, **options):
    return list(Input(path, **options).open().frames())


FORMS = [
    "ros1",
    "ros1 BZ2",
    "ros1 LZ4",
    "SQLITE3",
    "SQLITE3 FILE",
    "SQLITE3 MESSAGE",
    "MCAP",
    "MCAP STORAGE",
    "MCAP FILE",
]


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_bag_is_read_with_its_topics_found(tmp_path, form, caplog):
    frames = read(write_bag(tmp_path, form))
    np.testing.assert_array_equal([frame.depth.pixels for frame in frames], DEPTHS)
    assert {frame.depth.camera for frame in frames} == {CAMERA}
    assert "cut off" not in caplog.text


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_off_bag_yields_what_it_holds_and_says_so(tmp_path, form, caplog):
    path = write_bag(tmp_path, form)
    if path.is_dir():
        (path / "metadata.yaml").unlink()
    file = next(path.iterdir()) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    frames = read(path)
    assert 20 < len(frames) < 60
    np.testing.assert_array_equal([frame.depth.pixels for frame in frames], DEPTHS[: len(frames)])
    assert caplog.text.count("cut off") == 1


def test_a_split_bag_is_read_in_natural_order(tmp_path):
    for part in range(12):
        write_mcap(tmp_path / f"bag_{part}.mcap", contents([part]))
    assert [frame.nanoseconds // 33_000_000 for frame in read(tmp_path)] == list(range(12))


def test_several_cameras_are_listed_and_one_can_be_chosen(tmp_path):
    path = write_mcap(tmp_path / "two.mcap", [*contents([0], "/a"), *contents([1, 2], "/b")])
    with pytest.raises(InputError, match=r"/a/depth/image_raw, /b/depth/image_raw.*--depth-topic"):
        read(path)
    assert len(read(path, depth_topic="/b/depth/image_raw")) == 2


def test_depth_and_late_colour_of_one_moment_are_one_frame(tmp_path):
    rgb = np.zeros((240, 320, 3), np.uint8)
    colours = [
        (
            "/cam/color/image_raw",
            MESSAGES.image(MESSAGES.header(n * 33_000_000 + 5, "optical"), rgb, "rgb8"),
        )
        for n in (1, 2, 3)
    ]
    frames = read(write_mcap(tmp_path / "both.mcap", [*contents(range(3)), *colours]))
    assert [(bool(f.depth), f.rgb is not None, bool(f.colour)) for f in frames] == [
        (1, 0, 0),
        (1, 1, 1),
        (1, 1, 1),
        (1, 1, 1),
    ]
    assert [frame.borrowed for frame in frames] == [None, None, None, "depth"]


def test_a_bad_image_is_skipped_and_counted(tmp_path, caplog):
    messages = list(contents(range(4)))
    messages[2][1].data = messages[2][1].data[:100]
    assert len(read(write_mcap(tmp_path / "bad.mcap", messages))) == 3
    assert "Skipped 1 bad" in caplog.text


@pytest.mark.parametrize("form", ["ros1", "ros1 LZ4", "MCAP", "SQLITE3"])
def test_a_fuzzed_bag_gives_frames_or_an_input_error(tmp_path, form):
    path, rng = write_bag(tmp_path, form), np.random.default_rng(0)
    file = max(path.iterdir(), key=lambda f: f.stat().st_size) if path.is_dir() else path
    whole = np.frombuffer(file.read_bytes(), np.uint8)
    for _ in range(15):
        damaged = whole.copy()
        damaged[rng.integers(rng.choice([100, 9000, len(whole)]), size=6)] = rng.integers(
            256, size=6
        )
        file.write_bytes(damaged.tobytes())
        with suppress(InputError):
            assert len(read(file)) <= 60


def test_real_bags_hold_the_same_depth_however_it_was_sent(data):
    lens = Calibration.of_intrinsics(200, 200, 212, 120)
    depths = [
        read(data / "ros" / f"{name}.bag", calibration=lens, mode="hands")[0].depth.pixels
        for name in ("raw", "compressed", "compressedDepth")
    ]
    assert depths[0].any() and (depths[0] == depths[1]).all() and (depths[0] == depths[2]).all()
    with pytest.raises(InputError, match="--intrinsics"):
        read(data / "ros/raw.bag")


@pytest.mark.parametrize("form", ["ros1 LZ4", "SQLITE3", "MCAP STORAGE"])
def test_a_sound_bag_is_read_by_the_libraries_alone(tmp_path, form, monkeypatch):
    monkeypatch.delattr("hand_pose_tracking.recordings.bag.salvaged")
    assert len(read(write_bag(tmp_path, form))) == 60


@pytest.mark.parametrize("form", ["ros1 BZ2", "ros1 LZ4", "MCAP STORAGE", "SQLITE3 MESSAGE"])
def test_the_limit_holds_for_what_a_record_unpacks_to(tmp_path, form, monkeypatch):
    path = write_bag(tmp_path, form)
    monkeypatch.setattr("hand_pose_tracking.recordings.records.MAX_RECORD_BYTES", 30_000)
    with pytest.raises(InputError, match="the limit"):
        read(path)


@pytest.mark.parametrize("cut", [0, 100])
def test_a_chunk_that_understates_its_size_is_held_to_the_limit_too(tmp_path, monkeypatch, cut):
    path = write_mcap(tmp_path / "a.mcap", contents(range(5)))
    with path.open("rb") as file:
        (index,) = SeekingReader(file).get_summary().chunk_indexes
    understated, size = bytearray(path.read_bytes()), index.uncompressed_size.to_bytes(8, "little")
    for at in (understated.index(size), understated.rindex(size)):  # in the chunk and in the index
        understated[at : at + 8] = bytes(8)
    path.write_bytes(understated[: len(understated) - cut])
    monkeypatch.setattr("hand_pose_tracking.recordings.records.MAX_RECORD_BYTES", 30_000)
    with pytest.raises(InputError, match="the limit"):
        read(path)


@pytest.mark.parametrize("pack", [bz2.compress, lz4.frame.compress, zstandard.compress])
def test_a_record_of_many_parts_is_unpacked_whole(pack):
    content = DEPTHS[0].tobytes() * 250
    assert unpacked(pack(content)) == content
