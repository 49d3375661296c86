import numpy as np
import pytest

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.cameras import topics
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.calibration_files import read_calibration
from hand_pose_tracking.cameras.settings import CameraSettings

ECHO = """height: 480
width: 640
distortion_model: plumb_bob
d: [0.1, 0.0, 0.01, 0.02, 0.0]
k: [500, 0, 320, 0, 510, 240, 0, 0, 1]
p: [490, 0, 330, 0, 0, 495, 245, 0, 0, 0, 1, 0]
---
"""


@pytest.fixture
def echo(tmp_path):
    (tmp_path / "info.yaml").write_text(ECHO)
    return read_calibration(tmp_path / "info.yaml").depth


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, echo, encoding):
    (tmp_path / "windows.yaml").write_text(ECHO, encoding, newline="\r\n")
    assert read_calibration(tmp_path / "windows.yaml").depth == echo


def test_the_topic_s_name_chooses_between_k_and_p(echo):
    raw, rectified = (
        CameraSettings().depth(np.zeros((480, 640), np.uint16), echo, t).camera
        for t in ("image_raw", "image_rect_raw")
    )
    assert raw == Camera(500, 510, 320, 240, (0.1, 0, 0.01, 0.02, 0))
    assert rectified == Camera(490, 495, 330, 245)


def test_binning_and_a_region_of_interest():
    roi = {"x_offset": 100, "y_offset": 40, "width": 400, "height": 200}
    info = Calibration.of_message(
        {"K": [500, 0, 320, 0, 500, 240, 0, 0, 1], "binning_x": 2, "binning_y": 2, "roi": roi}
    )
    assert info.camera(200, 100, rectified=False) == Camera(250, 250, 110, 100)
    with pytest.raises(InputError, match="640x480 but its calibration is for 200x100"):
        info.camera(640, 480, rectified=False)


def test_flipping_an_image_back_flips_its_lens_too(echo):
    plain, flipped = (
        CameraSettings(mirrored=m).depth(np.zeros((480, 640), np.uint16), echo).camera
        for m in (False, True)
    )
    point = np.array([0.3, 0.2, 0.7])
    np.testing.assert_allclose(
        flipped.project(point * (-1, 1, 1)), (639, 0) + plain.project(point) * (-1, 1)
    )


@pytest.mark.parametrize("text", ["", "k: [1, 2]", "- 1", "a: [", "camera_matrx: {data: [1]}"])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=r"bad\.yaml"):
        read_calibration(tmp_path / "bad.yaml")


@pytest.mark.parametrize(
    ("name", "size", "raw", "rectified"),
    [
        ("oak_rgb", (1280, 720), 1007.038, 984.227),
        ("kinect_rgb_camera_info", (640, 480), 525, 525),
        ("camera_info_dump", (640, 480), 570.342, 570.342),
        ("kinect2_ir_opencv", (512, 424), 366.948, 366.948),
    ],
)
def test_real_files_in_all_three_layouts(data, name, size, raw, rectified):
    calibration = read_calibration(data / "ros" / f"{name}.yaml").depth
    focals = [calibration.camera(*size, rectified=kind).fx for kind in (False, True)]
    assert focals == pytest.approx([raw, rectified], abs=1e-3)


@pytest.mark.parametrize("name", topics.PRESETS)
def test_a_driver_s_topics_are_one_camera(name):
    preset = topics.PRESETS[name]
    published = [
        f"/{t.lstrip('/')}{end}"
        for t in vars(preset).values()
        if t
        for end in ("", "/compressed", "/compressedDepth")
    ]
    for kind, looks_like, wanted in [
        ("depth", topics.looks_like_depth, preset.depth),
        ("colour", topics.looks_like_colour, preset.colour),
    ]:
        assert topics.only_camera(list(filter(looks_like, published)), kind, "").lstrip(
            "/"
        ) == wanted.lstrip("/")


def test_several_cameras_are_listed():
    with pytest.raises(InputError, match="/a/depth/image, /b/depth/image"):
        topics.only_camera(["/b/depth/image", "/a/depth/image"], "depth", "depth_topic")
