import json

import cv2
import numpy as np
import pytest
import yaml

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.calibration_files import read_calibration
from hand_pose_tracking.core.clock import FrameClock
from hand_pose_tracking.core.images import DepthImage

K = np.array([[500.5, 0, 321], [0, 510, 243], [0, 0, 1]])
D = (0.1, -0.2, 0.001, 0.002, 0.0)
PLAIN, DISTORTED = Camera(500.5, 510, 321, 243), Camera(500.5, 510, 321, 243, D)
KALIBR = {
    "camera_model": "pinhole",
    "intrinsics": [500.5, 510, 321, 243],
    "distortion_model": "radtan",
    "distortion_coeffs": list(D),
    "resolution": [640, 480],
}
OPEN3D = {"width": 640, "height": 480, "intrinsic_matrix": K.T.ravel().tolist()}


def camera_in(path):
    return read_calibration(path).depth.camera(640, 480, rectified=False)


@pytest.mark.parametrize(
    ("text", "camera"),
    [
        (json.dumps(OPEN3D, indent="\t"), PLAIN),
        (json.dumps({"extrinsic": np.eye(4).ravel().tolist(), "intrinsic": OPEN3D}), PLAIN),
        (yaml.dump({"cam0": KALIBR}), DISTORTED),
        (yaml.dump({"camera_matrix": K.T.tolist(), "dist_coeff": [list(D)]}), DISTORTED),
        (json.dumps({"fx": 500.5, "fy": 510, "ppx": 321, "ppy": 243, "coeffs": D}), DISTORTED),
        ("# K\n5.005e+02 0 321\n0 510 243\n0 0 1\n", PLAIN),
        ("500.5,0,0\r\n0,510,0\r\n321,243,1\r\n", PLAIN),
        ("500.5 0 321 0\n0 510 243 0\n0 0 1 0\n0 0 0 1", PLAIN),
        ('"500.5","0","321"\n"0","510","243"\n"0","0","1"\n', PLAIN),
        (json.dumps(K.tolist()), PLAIN),
        (str(K), PLAIN),
    ],
)
def test_every_tool_s_layout_gives_the_same_camera(tmp_path, text, camera):
    (tmp_path / "lens").write_text(text)
    assert camera_in(tmp_path / "lens") == camera


@pytest.mark.parametrize("suffix", [".yaml", ".xml", ".json"])
@pytest.mark.parametrize("name", ["distCoeffs", "dist", "distortion_coefficients", "D"])
def test_opencv_s_distortion_is_kept_under_any_of_its_names(tmp_path, suffix, name):
    storage = cv2.FileStorage(str(path := tmp_path / f"lens{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("cameraMatrix", K)
    storage.write(name, np.array([D]))
    storage.release()
    assert camera_in(path) == DISTORTED


def test_numpy_s_files(tmp_path):
    np.save(tmp_path / "k.npy", K)
    np.savez(tmp_path / "b.npz", mtx=K, dist=[D], rvecs=np.zeros((3, 3)))
    assert (camera_in(tmp_path / "k.npy"), camera_in(tmp_path / "b.npz")) == (PLAIN, DISTORTED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"K": K.tolist(), "radial_distortion": [0.1, 0.2]}, "radial_distortion"),
        ({"K": K.tolist(), "camera_matrix": (2 * K).tolist()}, "contradicts"),
        ({"K": K[::-1].tolist()}, "not of the form"),
        ({"cam0": KALIBR, "cam1": KALIBR}, "which of its cameras"),
        ({"cam0": KALIBR | {"camera_model": "omni"}}, "omni"),
    ],
)
def test_what_would_have_to_be_guessed_is_named(tmp_path, content, cause):
    (tmp_path / "lens.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_calibration(tmp_path / "lens.json")


def test_a_camchain_gives_colour_s_place_beside_depth(tmp_path):
    shift = np.eye(4)
    shift[0, 3] = -0.015
    chain = {
        "cam0": KALIBR | {"rostopic": "/cam/color/image_raw", "resolution": [1280, 720]},
        "cam1": KALIBR | {"rostopic": "/cam/infra1/image_rect_raw", "T_cn_cnm1": shift.tolist()},
    }
    (tmp_path / "chain.yaml").write_text(yaml.dump(chain))
    rig = read_calibration(tmp_path / "chain.yaml")
    assert (rig.depth.size, rig.colour.size) == ((640, 480), (1280, 720))
    assert rig.depth_to_colour[0, 3] == pytest.approx(0.015)


def test_open3d_s_counts_per_metre_are_the_depth_unit(tmp_path):
    (tmp_path / "l515.json").write_text(json.dumps(OPEN3D | {"depth_scale": 4000.0}))
    assert read_calibration(tmp_path / "l515.json").depth_unit == 0.00025


def test_azure_s_calibration_is_cut_to_each_mode_as_its_sdk_does(data):
    rig = read_calibration(data / "files/azure_kinect_calibration.json")
    narrow, binned = (rig.depth.camera(*s, rectified=False) for s in [(640, 576), (320, 288)])
    assert (narrow.fx, narrow.cx, narrow.cy) == pytest.approx((504.61, 332.78, 348.83), abs=0.01)
    assert narrow.distortion[2:4] == pytest.approx((2.0558e-5, -7.2104e-5), rel=1e-3)
    assert binned.matrix == pytest.approx(narrow.scaled(0.5, 0.5).matrix)
    colour = rig.colour.camera(1280, 720, rectified=False)
    assert (colour.fy, colour.cx, colour.cy) == pytest.approx((611.93, 639.30, 365.85), abs=0.01)
    assert rig.depth_to_colour[0, 3] == pytest.approx(-0.032, abs=0.001)


@pytest.mark.parametrize("size", [(1280, 720), (848, 480), (320, 240), (512, 424), (640, 360)])
def test_intrinsics_of_another_image_size_are_refused(size):
    lens = Calibration.of_intrinsics(500, 500, size[0] / 2, size[1] / 2)
    with pytest.raises(InputError, match=r"another image size.*--cropped"):
        lens.camera(640, 480, rectified=False)


def test_the_api_tells_of_intrinsics_that_are_not_the_image_s():
    depth = np.ones((480, 640), np.uint16)
    with pytest.warns(UserWarning, match="another image size"):
        DepthImage.checked(depth, Camera(900, 900, 640, 360))
    with pytest.raises(InputError, match="transposed"):
        DepthImage.checked(depth, Camera(*K.T[(0, 1, 0, 1), (0, 1, 2, 2)]))


def test_a_camera_takes_distortion_as_opencv_and_drivers_give_it():
    for given in (np.array([D]), np.array([D]).T, list(D)):
        assert Camera(500.5, 510, 321, 243, given) == DISTORTED
    assert Camera(500.5, 510, 321, 243, None) == PLAIN
    for given in ([1, 2, 0, 0, 3, 4, 0, 0], [1, 2, 3, 4, 0, 0, 0, 0], [1, 2, 3, 4, 0]):
        assert Camera(1, 1, 1, 1, given, "equidistant").distortion == (1, 2, 3, 4)


def test_stamps_in_milliseconds_are_pointed_out():
    clock = FrameClock()
    with pytest.warns(UserWarning, match="milliseconds"):
        for frame in range(5):
            clock.tick(33.3 * frame)
    with pytest.raises(InputError, match="not in seconds"):
        clock.tick(1_700_000_000_000)
