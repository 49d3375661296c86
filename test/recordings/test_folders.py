from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from hand_pose_tracking import InputError
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.recordings.folder import natural_order
from hand_pose_tracking.recordings.opening import Input

LENS = Calibration.of_intrinsics(60, 60, 32, 24)


def depth(number):
    return np.full((48, 64), 500 + number, np.uint16)


def colour(number):
    return np.full((48, 64, 3), number, np.uint8)


def save(folder, images):
    for name, pixels in images.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if name.endswith(".npy"):
            np.save(folder / name, pixels)
        else:
            cv2.imwrite(str(folder / name), pixels)
    return folder


def numbers_in(folder, calibration=LENS, **options):
    """Of each frame's depth and colour image."""
    return [
        (
            round(f.depth.pixels[0, 0] * f.depth.unit * 1000) - 500 if f.depth else None,
            None if f.rgb is None else f.rgb[0, 0, 0],
        )
        for f in Input(folder, calibration, **options).open().frames()
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["f2.png", "f10.png"],
        ["1.25.png", "1.5.png", "10.0.png"],
        ["depth_1700000000.05.png", "depth_1700000000.25.png", "depth_1700000000.5.png"],
        ["t0.100_d.png", "t0.250_d.png", "t1.000_d.png"],
        ["take1.2.png", "take1.9.png", "take1.10.png"],
    ],
)
def test_names_sort_as_people_count(names):
    assert [path.name for path in natural_order(map(Path, names[::-1]))] == names


@pytest.mark.parametrize(
    ("depth_name", "colour_name"),
    [
        ("{}.png", "{}.bmp"),
        ("depth16_{}.png", "rgb8_{}.png"),
        ("depth/{:04}.png", "color/{:04}.png"),
        ("depth/frame{}.npy", "rgb/frame{}.png"),
        ("frame-{:06}.depth.png", "frame-{:06}.color.png"),
    ],
)
def test_a_missing_colour_file_costs_only_its_own_frame(tmp_path, depth_name, colour_name):
    images = {depth_name.format(n): depth(n) for n in range(12)}
    images |= {colour_name.format(n): colour(n) for n in range(12) if n != 3}
    expected = [(n, None if n == 3 else n) for n in range(12)]
    assert numbers_in(save(tmp_path, images)) == expected
    assert "12 depth images" in Input(tmp_path, LENS).open().description


def test_names_that_are_times_pair_by_time_as_in_tum_s_data(tmp_path):
    images = {f"depth/{1305031102.16 + n / 30:.6f}.png": depth(n) for n in range(1, 6)}
    images |= {f"rgb/{1305031102.171 + n / 30:.6f}.png": colour(n) for n in range(5)}
    assert numbers_in(save(tmp_path, images)) == [(1, 1), (2, 2), (3, 3), (4, 4), (5, None)]


@pytest.mark.parametrize("other", ["{}_ir.png", "Infrared_{}.png", "{}_confidence.png", "x{}.png"])
def test_other_16_bit_images_are_left_out(tmp_path, other):
    images = {f"{n}_depth.png": depth(n) for n in range(3)}
    images |= {other.format(n): depth(99) for n in range(3)}
    images |= {f"{n}_depth_preview.jpg": colour(9) for n in range(3)}
    images |= {"joints.npy": np.zeros((3, 1, 21, 3)), "K.npy": np.eye(3)}
    assert numbers_in(save(tmp_path, images)) == [(0, None), (1, None), (2, None)]
    assert "without" in Input(tmp_path, LENS).open().description


def test_two_series_that_could_each_be_depth_are_named(tmp_path):
    save(tmp_path, {f"{n}_{name}.png": depth(n) for n in range(3) for name in "ab"})
    with pytest.raises(InputError, match=r"#_a\.png, #_b\.png"):
        numbers_in(tmp_path)


@pytest.mark.parametrize(
    ("suffix", "stored"),
    [
        (".png", lambda pixels: np.dstack([pixels] * 3)),
        (".npy", lambda pixels: pixels / 1000),
        (".npy", lambda pixels: np.asfortranarray(pixels.astype(np.int64))[..., None]),
        (".tiff", lambda pixels: (pixels / 1000).astype(np.float32)),
    ],
)
def test_depth_is_the_same_however_it_is_stored(tmp_path, suffix, stored):
    save(tmp_path, {f"{n}{suffix}": stored(depth(n)) for n in range(2)})
    assert numbers_in(tmp_path) == [(0, None), (1, None)]


@pytest.mark.parametrize("pixels", [colour(1), colour(1)[..., 0]])
def test_8_bit_images_with_intrinsics_are_not_tracked_as_colour(tmp_path, pixels):
    save(tmp_path, {"0.png": pixels, "1.png": pixels})
    with pytest.raises(InputError, match="no depth, which is one channel of 16 bits"):
        numbers_in(tmp_path)
    assert numbers_in(tmp_path, mode="body") == [(None, 1)] * 2


def test_a_photograph_is_turned_as_its_exif_tag_says(tmp_path):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:20] = 255
    tags = Image.Exif()
    tags[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "photo.jpg", exif=tags)
    (frame,) = Input(tmp_path).open().frames()
    assert frame.rgb.shape == upright.shape and frame.rgb[:16].min() > 240


def test_pictures_with_names_of_their_own_are_all_read(tmp_path):
    save(tmp_path, {"alice_1.png": colour(0), "bob_1.png": colour(1), "mask.png": colour(2)})
    assert numbers_in(tmp_path, None) == [(None, 0), (None, 1), (None, 2)]
