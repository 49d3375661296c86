"""What cameras' own software writes, and videos."""

import struct

import cv2
import numpy as np
import pytest
from rosbags import rosbag1

from hand_pose_tracking.recordings.opening import Input


def read(path, **options):
    return list(Input(path, **options).open().frames())


def test_a_realsense_viewer_s_bag_needs_no_options(data):
    frames = read(data / "files/realsense_viewer.bag")
    depths = [frame.depth for frame in frames if frame.depth]
    assert [(round(d.camera.fx, 2), d.unit) for d in depths] == [(390.43, 0.001)] * 2
    (colour,) = [frame for frame in frames if frame.rgb is not None]
    assert round(colour.colour_camera.fx, 2) == 613.2


def test_later_sdks_add_each_image_s_depth_unit(data, tmp_path):
    """The colour image is also given the first depth image's stamp, so that the two pair."""
    path, connections, stamp = tmp_path / "new.bag", {}, None
    with rosbag1.Reader(data / "files/realsense_viewer.bag") as old, rosbag1.Writer(path) as new:
        for source, nanoseconds, raw in old.messages():
            if source.id not in connections:
                connections[source.id] = new.add_connection(
                    source.topic, source.msgtype, msgdef=source.msgdef.data, md5sum=source.digest
                )
            if source.topic.endswith("Depth_0/image/data"):
                stamp, raw = stamp or raw[4:12], raw + struct.pack("<f", 0.00025)
            elif source.topic.endswith("image/data"):
                raw = raw[:4] + stamp + raw[12:] + bytes(4)
            new.write(connections[source.id], nanoseconds, raw)
    first, second = read(path)
    assert first.depth.unit == second.depth.unit == 0.00025
    assert first.colour.from_depth[:3, 3] == pytest.approx((0.0143, 0.0006, 0.0006), abs=1e-4)


def test_an_azure_kinect_s_recording_needs_no_options(data):
    (frame,) = read(data / "files/azure_kinect.mkv")
    assert (frame.depth.pixels.shape, frame.rgb.shape) == ((576, 640), (720, 1280, 3))
    assert 500 < np.median(frame.depth.pixels[frame.depth.pixels > 0]) < 4000
    assert (frame.depth.camera.fx, frame.colour.camera.fx) == pytest.approx((504.6, 611.8), abs=0.1)
    assert frame.colour.from_depth[0, 3] == pytest.approx(-0.032, abs=0.001)


def test_a_cut_azure_recording_gives_what_it_holds_and_says_so(data, tmp_path, caplog):
    (tmp_path / "cut.mkv").write_bytes((data / "files/azure_kinect.mkv").read_bytes()[:-400_000])
    assert read(tmp_path / "cut.mkv")[0].depth
    assert caplog.text.count("cut off") == 1


def video(path, codec):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 30, (160, 120))
    for picture in np.random.default_rng(0).integers(256, size=(60, 120, 160, 3), dtype=np.uint8):
        writer.write(picture)
    writer.release()
    return path.read_bytes()


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_a_cut_video_is_not_silently_shortened(tmp_path, caplog, name):
    whole = video(path := tmp_path / name, "MJPG")
    assert len(read(path)) == 60 and not caplog.text
    path.write_bytes(whole[: len(whole) // 2])
    assert 20 < (count := len(read(path))) < 40
    assert f"{count} of the 60 frames" in caplog.text


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "mp4v"), ("a.mkv", "MJPG"), ("a.avi", "MJPG")]
)
def test_a_video_is_read_on_past_damage(tmp_path, caplog, name, codec):
    whole = video(path := tmp_path / name, codec)
    tenth = len(whole) // 10
    path.write_bytes(whole[: 3 * tenth] + bytes(tenth) + whole[4 * tenth :])
    assert 35 < (count := len(read(path))) < 60
    assert f"{count} of the 60 frames" in caplog.text
