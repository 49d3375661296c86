"""Which topics are a camera's: presets, and the choice among those on a graph or in a bag."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from hand_pose_tracking.core.errors import InputError

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"


@dataclass(frozen=True)
class Preset:
    depth: str
    colour: str
    aligned: str | None = None
    """Depth in the colour image's view, where the driver can publish it as a topic of its own."""


_ORBBEC = Preset("/camera/depth/image_raw", "/camera/color/image_raw")
PRESETS = {
    "realsense": Preset(
        "/camera/camera/depth/image_rect_raw",
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
    ),
    "orbbec": _ORBBEC,
    "astra": _ORBBEC,
    "azure_kinect": Preset("depth/image_raw", "rgb/image_raw", "depth_to_rgb/image_raw"),
    "zed": Preset("/zed/zed_node/depth/depth_registered", "/zed/zed_node/rgb/color/rect/image"),
    "oak": Preset("/oak/stereo/image_raw", "/oak/rgb/image_raw"),
    "kinect2": Preset("/kinect2/sd/image_depth_rect", "/kinect2/sd/image_color_rect"),
    "gazebo": Preset("/rgbd_camera/depth_image", "/rgbd_camera/image"),
}
_TRANSPORT = re.compile(r"/(compressed|compressedDepth|theora|zstd)$")
_UNREADABLE = ("/theora", "/zstd")
_EYE = "(left|right|stereo)(_raw)?(_gray)?"
_USUAL = (
    *(name.removeprefix("/camera") for p in PRESETS.values() for name in (p.depth, p.colour)),
    "/rgb/color/rect/image",  # a ZED of any name, from its driver's 5.1 on
    "/rgb/image_rect_color",  # and before
)
_NO_COLOUR = re.compile(r"infra|\bir\b|_ir\b|_ir_|confidence|disparity|debug_image$|/flow$")


def looks_like_depth(topic: str) -> bool:
    """By the last two parts of its name: the rest may be a camera called `depth_cam`."""
    stream = "/".join(_TRANSPORT.sub("", topic).split("/")[-2:])
    named = re.search(r"depth(?!_?(cam|sensor))|stereo/(?!.*color)", stream)
    return bool(named) and "rgb_to_depth" not in stream


def looks_like_colour(topic: str) -> bool:
    return not looks_like_depth(topic) and not _NO_COLOUR.search(topic)


def info_topic(image: str) -> str:
    """Where image_transport has an image's CameraInfo: beside it."""
    return re.sub(r"[^/]*$", "camera_info", _TRANSPORT.sub("", image), count=1)


def aligned_topic(depth: str) -> str | None:
    """Where a driver that names its depth so would have it in the colour image's view."""
    camera, *stream = depth.rsplit("/", 2)
    for preset in PRESETS.values():
        if preset.aligned and preset.depth.split("/")[-2:] == stream:
            return "/".join([camera, *preset.aligned.split("/")[-2:]])
    return None


def only_camera(topics: Collection[str], kind: str, option: str) -> str | None:
    """The best of one camera's topics; None if there are none. Several cameras are an error."""
    readable = [topic for topic in topics if not topic.endswith(_UNREADABLE)]
    if topics and not readable:
        raise InputError(
            f"The transport of {min(topics)} cannot be decoded. "
            "Use raw images, `compressed` or `compressedDepth`."
        )
    cameras: dict[str, str] = {}
    for topic in sorted(_colour_streams(readable) if kind == "colour" else readable, key=_rank):
        cameras.setdefault(_camera_of(topic), topic)
    if len(cameras) > 1:
        listed = ", ".join(sorted(cameras.values()))
        raise InputError(f"There are several {kind} cameras: {listed}. Choose one with {option}.")
    return next(iter(cameras.values()), None)


def colour_beside(depth: str, topics: Collection[str]) -> str | None:
    """The best colour topic of the camera that has this depth topic."""
    own = [
        topic
        for topic in topics
        if looks_like_colour(topic)
        and _camera_of(topic) == _camera_of(depth)
        and not topic.endswith(_UNREADABLE)
    ]
    return min(_colour_streams(own), key=_rank, default=None)


def _colour_streams(topics: list[str]) -> list[str]:
    """Without the two eyes of a stereo camera that also names one stream `rgb`."""
    topics = [topic for topic in topics if not topic.endswith("/compressedDepth")]
    topics = [topic for topic in topics if re.search("colou?r|rgb", topic)] or topics
    cameras = {topic.rpartition("/rgb/")[0] for topic in topics if "/rgb/" in topic}
    return [
        topic
        for topic in topics
        if not any(re.match(rf"{re.escape(camera)}/{_EYE}/", topic) for camera in cameras)
    ]


def _rank(topic: str) -> tuple[object, ...]:
    plain = _TRANSPORT.sub("", topic)
    return (
        not plain.endswith(_USUAL),
        bool(re.search("_to_|gr[ae]y|mono|preview", topic)),
        plain != topic,
        "compressedDepth" not in topic,
        len(topic),
        topic,
    )


def _camera_of(topic: str) -> str:
    """A topic's name without the parts that tell one camera's streams apart."""
    streams = r"(aligned_)?(depth|stereo|colou?r|rgb|sd|q?hd)(_registered|_raw|_to_\w+)?(_gray)?"
    streams += "|rect|raw|gray|preview|(left|right)_raw"
    parts = _TRANSPORT.sub("", topic).split("/")[:-1]
    return "/".join(part for part in parts if part and not re.fullmatch(streams, part))
