"""One camera's topics, as its driver lists them, with image_transport's plugins installed."""

import pytest

from hand_pose_tracking import InputError
from hand_pose_tracking.cameras import topics

OLD_ZED = [
    *(
        f"{eye}{stream}"
        for eye in ("rgb", "left", "right")
        for stream in (
            "/image_rect_color",
            "_raw/image_raw_color",
            "_gray/image_rect_gray",
            "_raw_gray/image_raw_gray",
        )
    ),
    "stereo/image_rect_color",
    "stereo_raw/image_raw_color",
    "confidence/confidence_map",
]
NEW_ZED = [
    f"{eye}/{tone}/{lens}/image"
    for eye in ("rgb", "left", "right", "stereo")
    for tone in ("color", "gray")
    for lens in ("rect", "raw")
]
OAK = ["rgb/image_rect", "rgb/preview/image_raw", "left/image_raw", "nn/passthrough/image_raw"]
CAMERAS = {
    "/zed2/zed_node": ("depth/depth_registered", "rgb/image_rect_color", OLD_ZED),
    "/zed2i/zed_node": ("depth/depth_registered", "rgb/color/rect/image", NEW_ZED),
    "/oak": ("stereo/image_raw", "rgb/image_raw", OAK),
    "/wrist/d405": ("depth/image_rect_raw", "color/image_rect_raw", ["infra1/image_rect_raw"]),
}
TRANSPORTS = ("", "/compressed", "/compressedDepth", "/theora", "/zstd")


def published(camera, transports=TRANSPORTS):
    depth, colour, others = CAMERAS[camera]
    return [f"{camera}/{name}{end}" for name in (depth, colour, *others) for end in transports]


def chosen(names):
    return tuple(
        topics.only_camera(list(filter(looks_like, names)), kind, "an option")
        for kind, looks_like in (
            ("depth", topics.looks_like_depth),
            ("colour", topics.looks_like_colour),
        )
    )


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_camera_counts_once_and_its_best_streams_are_taken(camera):
    depth, colour = (f"{camera}/{name}" for name in CAMERAS[camera][:2])
    assert chosen(published(camera)) == (depth, colour)
    assert chosen(published(camera, TRANSPORTS[1:])) == (
        f"{depth}/compressedDepth",
        f"{colour}/compressed",
    )
    everybody_s = [name for other in CAMERAS for name in published(other)]
    assert topics.colour_beside(depth, everybody_s) == colour


def test_another_camera_s_colour_is_not_beside_this_depth():
    assert topics.colour_beside("/tof/depth/image", [*published("/oak"), "/image_raw"]) is None


def test_cameras_called_left_and_right_are_two():
    with pytest.raises(InputError, match="several colour cameras"):
        chosen(["/robot/left/rgb/image_raw", "/robot/right/rgb/image_raw"])


def test_a_transport_that_cannot_be_decoded_is_named():
    with pytest.raises(InputError, match="zstd cannot be decoded"):
        chosen(published("/oak", ["/zstd"]))
