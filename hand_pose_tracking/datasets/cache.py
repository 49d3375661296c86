"""Labelled frames on disk, ready for random access, so that training waits for no decoding."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError, reading
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame

MAX_HANDS = 2


def cached(key: object, write: Callable[[Path], None]) -> Path:
    """The folder that `write` fills, made once for each key. It appears whole or not at all."""
    root = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hand_pose_tracking"
    folder = root / hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:16]
    if not folder.exists():
        root.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=root, prefix="unfinished-"))
        try:
            write(draft)
            if not folder.exists():
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


class FrameCache:
    """Frames of any size in one memory-mapped file. Absent hands have NaN joints."""

    def __init__(self, folder: Path) -> None:
        with reading(folder, "cached training data, which is safe to delete"):
            with np.load(folder / "index.npz") as index:
                self.joints, self.right, self.clips = (
                    index["joints"],
                    index["right"],
                    index["clips"],
                )
                self._shapes, self._cameras = index["shapes"], index["cameras"]
            self._starts = np.concatenate([[0], np.cumsum(self._shapes.prod(1))])
            pixels = np.memmap(folder / "depth.uint16", np.uint16, "r", shape=(self._starts[-1],))
        self._pixels = np.asarray(pixels)

    def __len__(self) -> int:
        return len(self.joints)

    def depth(self, index: int) -> DepthImage:
        pixels = self._pixels[self._starts[index] : self._starts[index + 1]]
        camera = Camera(*self._cameras[index].tolist())
        return DepthImage(pixels.reshape(self._shapes[index]), 0.001, camera)

    def frame(self, index: int) -> LabelledFrame:
        joints = self.joints[index].astype(float)
        present = ~np.isnan(joints).all((1, 2))
        return LabelledFrame(self.depth(index), joints[present], self.right[index, present])

    @staticmethod
    def write(folder: Path, frames: Iterable[LabelledFrame]) -> None:
        rows = []
        with (folder / "depth.uint16").open("wb") as file:
            for frame in frames:
                depth, camera = frame.depth, frame.depth.camera
                pixels, hands = depth.pixels, min(len(frame.joints), MAX_HANDS)
                if camera.distortion:
                    pixels = camera.resample(pixels, camera.rays, pixels.shape[::-1])
                if pixels.dtype != np.uint16 or depth.unit != 0.001:
                    millimetres = np.nan_to_num(pixels * (depth.unit * 1000), posinf=0)
                    pixels = np.rint(millimetres.clip(0, 65535)).astype(np.uint16)
                file.write(pixels.tobytes())
                joints = np.full((MAX_HANDS, *frame.joints.shape[1:]), np.nan, np.float32)
                right = np.zeros(MAX_HANDS, bool)
                joints[:hands], right[:hands] = frame.joints[:hands], frame.right[:hands]
                intrinsics = (camera.fx, camera.fy, camera.cx, camera.cy)
                rows.append((joints, right, frame.clip, pixels.shape, intrinsics))
        if not rows:
            raise InputError("The data set has no labelled frames. Check its path and its split.")
        names = ("joints", "right", "clips", "shapes", "cameras")
        columns = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
        np.savez(folder / "index.npz", allow_pickle=False, **columns)
