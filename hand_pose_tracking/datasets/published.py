"""Readers of NYU, ICVL and MSRA, in the layouts in which they are published."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.images import DepthImage, check_size, read_image
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import ICVL, MSRA, NYU, Skeleton
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.datasets.tables import read_joints
from hand_pose_tracking.hands.anatomy import is_right

NYU_CAMERA = Camera(588.03, 587.07, 320, 240)
ICVL_CAMERA = Camera(240.99, 240.96, 160, 120)
MSRA_CAMERA = Camera(241.42, 241.42, 160, 120)
NYU_PROTOCOL = [0, 3, 6, 9, 12, 15, 18, 21, 24, 25, 27, 30, 31, 32]
ICVL_BACKGROUND = 32001
WIDEST_HAND = 0.35


@dataclass(frozen=True)
class Published:
    """A set's labels, and where its images should be."""

    skeleton: Skeleton
    camera: Camera
    joints: np.ndarray
    """(N, J, 3) metres in the optical frame."""
    images: list[Path]
    read: Callable[[Path], np.ndarray]
    """Gives millimetres."""

    def frames(self) -> Iterator[LabelledFrame]:
        """Images in one folder are consecutive frames of one clip."""
        if missing := next((path for path in self.images if not path.exists()), None):
            raise InputError(f"{missing} is missing. The labels list {len(self.images)} images.")
        right, clip = np.array([is_right(self.joints, self.skeleton)]), 0
        for number, (path, joints) in enumerate(zip(self.images, self.joints, strict=True)):
            clip += number > 0 and path.parent != self.images[number - 1].parent
            pixels = self.read(path)
            if pixels.shape != (2 * self.camera.cy, 2 * self.camera.cx):
                raise InputError(f"{path} is {pixels.shape}, unlike {self.skeleton.name}'s images.")
            depth = DepthImage(pixels, 0.001, self.camera)
            yield LabelledFrame(depth, joints[None], right, clip, number / 30)


def in_metres(pixels: np.ndarray, camera: Camera) -> np.ndarray:
    """Points of the u, v and millimetres in which these sets and their predictions are kept."""
    return camera.unproject(pixels * (1, 1, 0.001))


def nyu(source: Source) -> Published:
    """The first Kinect. The path may also be a text file of the protocol's 14 joints."""
    folder = source.folder
    if folder.is_file():
        labels, pixels = folder, read_joints(folder, 14)[1]
    else:
        folder = folder / source.split if (folder / source.split).is_dir() else folder
        with reading(labels := folder / "joint_data.mat", "NYU's joints"):
            pixels = loadmat(labels)["joint_uvd"][0][:, NYU_PROTOCOL]
    images = [labels.with_name(f"depth_1_{number + 1:07d}.png") for number in range(len(pixels))]
    joints = _plausible(in_metres(pixels, NYU_CAMERA), labels)
    return Published(NYU, NYU_CAMERA, joints[: source.frames], images[: source.frames], _nyu_depth)


def _nyu_depth(path: Path) -> np.ndarray:
    pixels = read_image(path)
    if pixels.ndim != 3 or pixels.dtype != np.uint8:
        raise InputError(f"{path} is not NYU's depth, which is packed into green and blue.")
    return pixels[..., 1].astype(np.uint16) << 8 | pixels[..., 0]


def icvl(source: Source) -> Published:
    part, names = {
        "train": ("Training", ["labels.txt"]),
        "test": ("Testing", ["test_seq_1.txt", "test_seq_2.txt"]),
    }[source.split]
    folder = source.folder / part if (source.folder / part).is_dir() else source.folder
    images, joints = [], []
    for name in names:
        files, pixels = read_joints(folder / name, 16)
        if not all(files):
            raise InputError(f"{folder / name} must begin each line with its image's name.")
        images += [folder / "Depth" / file for file in files]
        joints.append(_plausible(in_metres(pixels, ICVL_CAMERA), folder / name))
    return Published(
        ICVL,
        ICVL_CAMERA,
        np.concatenate(joints)[: source.frames],
        images[: source.frames],
        _icvl_depth,
    )


def _icvl_depth(path: Path) -> np.ndarray:
    pixels = read_image(path)
    if pixels.ndim != 2 or pixels.dtype != np.uint16:
        raise InputError(f"{path} is not ICVL's depth, which has one channel of 16 bits.")
    return np.where(pixels >= ICVL_BACKGROUND, np.uint16(0), pixels)


def msra(source: Source) -> Published:
    gestures = [
        gesture
        for gesture in sorted(source.folder.glob("P[0-9]/*/"))
        if gesture.is_dir()
        and (gesture.parent.name == f"P{source.subject}") == (source.split == "test")
    ]
    if not gestures:
        raise InputError(
            f"{source.folder} has no P*/GESTURE folder for MSRA's split '{source.split}'."
        )
    images, joints = [], []
    for gesture in gestures:
        # Its camera has y up and looks along -z.
        points = read_joints(gesture / "joint.txt", 21)[1] * (0.001, -0.001, -0.001)
        images += [gesture / f"{number:06d}_depth.bin" for number in range(len(points))]
        joints.append(_plausible(points, gesture / "joint.txt"))
    return Published(
        MSRA,
        MSRA_CAMERA,
        np.concatenate(joints)[: source.frames],
        images[: source.frames],
        _msra_depth,
    )


def _msra_depth(path: Path) -> np.ndarray:
    with reading(path, "MSRA's depth: six numbers, then the floats of a box"):
        content = path.read_bytes()
        width, height, left, top, right, bottom = np.frombuffer(content, "<u4", 6).tolist()
        box = np.frombuffer(content, "<f4", offset=24).reshape(bottom - top, right - left)
        check_size(width, height)
        pixels = np.zeros((height, width), np.float32)
        pixels[top:bottom, left:right] = box
    return pixels


def _plausible(joints: np.ndarray, path: Path) -> np.ndarray:
    """Only the median is checked: the published sets themselves hold some wild labels."""
    finite = np.isfinite(joints).all((1, 2))
    if not finite.all():
        raise InputError(f"{path}: frame {finite.argmin() + 1} has a label that is not a number.")
    distance, extent = np.median(joints[..., 2]), np.median(np.ptp(joints, axis=1).max(1))
    if not (0.1 < distance < 3 and 0.03 < extent < WIDEST_HAND):
        raise InputError(
            f"{path} is mislabelled: its hands are {extent * 1000:.0f} mm across and "
            f"{distance * 1000:.0f} mm away. Check its units and the data set's name."
        )
    return joints


READERS = {"nyu": nyu, "icvl": icvl, "msra": msra}
