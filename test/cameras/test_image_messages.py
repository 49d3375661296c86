import struct
import zlib
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support import DEPTH_FORMS, depth_message, encode_rvl, error_mm, staged

from hand_pose_tracking import InputError
from hand_pose_tracking.cameras.image_messages import (
    COLOUR_ENCODINGS,
    colour_pixels,
    depth_pixels,
)
from hand_pose_tracking.cameras.rvl import decode_rvl
from hand_pose_tracking.recordings.messages import bag_messages

RGB = np.tile(np.array([200, 120, 40], np.uint8), (8, 8, 1))


def image(pixels, encoding):
    return bag_messages().image(None, pixels, encoding)


@pytest.mark.parametrize("form", DEPTH_FORMS)
def test_every_form_of_depth_gives_the_same_joints(tracker, form):
    depth = staged()[0].depth
    (expected,) = tracker.update(depth.pixels, depth.camera, 0)
    tracker.reset()
    (hand,) = tracker.update(depth_pixels(depth_message(form, depth.pixels)), depth.camera, 0)
    assert error_mm(hand.joints, expected.joints) < 0.1


def mosaic(pattern):
    return np.tile(RGB[0, 0, ["rgb".index(letter) for letter in pattern]].reshape(2, 2), (4, 4))


PLANES = cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_I420).ravel()
Y, U, V = PLANES[[0, 64, 80]]


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("rgb8", RGB),
        ("bgr8", RGB[..., ::-1]),
        ("rgba8", RGB[..., [0, 1, 2, 0]]),
        ("bgra8", RGB[..., [2, 1, 0, 0]]),
        ("rgb16", RGB.astype(np.uint16) * 257),
        ("yuv422", np.tile([[U, Y], [V, Y]], (8, 4, 1))),
        ("yuv422_yuy2", np.tile([[Y, U], [Y, V]], (8, 4, 1))),
        *((f"bayer_{pattern}8", mosaic(pattern)) for pattern in ("rggb", "bggr", "gbrg", "grbg")),
    ],
)
def test_every_colour_encoding_gives_rgb(encoding, pixels):
    np.testing.assert_allclose(colour_pixels(image(pixels, encoding)).astype(int), RGB, atol=3)


def test_planar_and_compressed_colour_give_rgb():
    planar = image(np.vstack([np.full((8, 8), Y), np.tile([U, V], (4, 4))]), "nv12")
    planar.height = 8
    jpeg = SimpleNamespace(
        format="rgb8; jpeg compressed bgr8", data=cv2.imencode(".jpg", RGB[..., ::-1])[1]
    )
    for message in (planar, jpeg):
        np.testing.assert_allclose(colour_pixels(message).astype(int), RGB, atol=3)


def test_rvl_round_trips():
    rng = np.random.default_rng(0)
    for _ in range(100):
        shape = rng.integers(1, 20, 2)
        pixels = (rng.integers(1, 65536, shape) * (rng.random(shape) < rng.random())).astype(
            np.uint16
        )
        np.testing.assert_array_equal(
            decode_rvl(np.frombuffer(encode_rvl(pixels), np.uint8), *shape[::-1]), pixels
        )


def test_a_real_rvl_payload(data):
    pixels = depth_pixels(
        SimpleNamespace(
            format="16UC1; compressedDepth rvl",
            data=(data / "ros/encoded_depth_image.rvl").read_bytes(),
        )
    )
    assert (pixels.shape, pixels.min(), pixels.max()) == ((720, 720), 597, 6633)


@pytest.mark.parametrize("form", DEPTH_FORMS)
def test_fuzzed_depth_is_an_image_or_an_input_error(form):
    rng, refused = np.random.default_rng(1), 0
    for _ in range(150):
        message = depth_message(form, rng.integers(0, 3, (9, 12)).astype(np.uint16) * 500)
        message.data = np.array(message.data)[
            : rng.choice([len(message.data), rng.integers(len(message.data))])
        ]
        if len(message.data):
            message.data[rng.integers(len(message.data), size=3)] = rng.integers(256, size=3)
        if hasattr(message, "step") and rng.random() < 0.5:
            setattr(
                message, rng.choice(["step", "width", "height"]), int(rng.choice([0, 1, 13, 2**31]))
            )
        try:
            assert depth_pixels(message).size
        except InputError:
            refused += 1
    assert refused


def test_fuzzed_colour_is_an_image_or_an_input_error():
    rng = np.random.default_rng(2)
    for encoding in [*COLOUR_ENCODINGS, "nv12", "nv21", "nonsense"] * 10:
        width, height, step = rng.integers(0, (7, 7, 60)).tolist()
        message = SimpleNamespace(
            encoding=encoding,
            width=width,
            height=height,
            step=step,
            is_bigendian=1,
            data=rng.bytes(300),
        )
        with suppress(InputError):
            assert colour_pixels(message).shape == (height, width, 3)


@pytest.mark.parametrize("side", [9000, 60000])
def test_a_small_payload_of_a_huge_image_is_refused_before_decoding(side):
    png = bytearray(cv2.imencode(".png", np.zeros((2, 2), np.uint16))[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    for form, payload in {"png": png, "rvl": struct.pack("<III", side, side, 0)}.items():
        with pytest.raises(InputError, match="limit"):
            depth_pixels(
                SimpleNamespace(format=f"16UC1; compressedDepth {form}", data=bytes(12) + payload)
            )
