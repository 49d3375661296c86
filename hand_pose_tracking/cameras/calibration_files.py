"""The files in which people keep a calibration."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from hand_pose_tracking.cameras.azure_kinect import azure_rig
from hand_pose_tracking.cameras.calibration import Calibration, Rig
from hand_pose_tracking.core.errors import InputError, reading, unknown

EXPECTED = "a calibration"
MAX_BYTES = 2**24
# CameraInfo's fields, and their names elsewhere: in lower case, without what is between words.
NAMES = {
    "k": r"k|camk|(camera|intrinsics?)?(matrix|mtx)|intrinsics?",
    "p": r"p|projection(matrix)?",
    "d": r"d|coeffs|dist(ortion)?(coef\w*|params|parameters)?",
    "distortion_model": r"distortionmodel",
    "width": r"(image)?width",
    "height": r"(image)?height",
    "size": r"resolution|imagesize",
    "fx": r"fx",
    "fy": r"fy",
    "cx": r"cx|ppx",
    "cy": r"cy|ppy",
}
KALIBR_MODELS = {"radtan": "plumb_bob", "equidistant": "equidistant", "none": "plumb_bob"}


def read_calibration(path: Path) -> Rig:
    with reading(path, EXPECTED):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MiB")
        values = _content(path)
        if "CalibrationInformation" in values:
            return azure_rig(values)
        if "cam0" in values:
            return _kalibr(values)
        # Open3D nests its intrinsics beside a pose, and its recorders add the counts per metre.
        nested, scale = values.get("intrinsic"), values.get("depth_scale")
        lens = _calibration(nested if isinstance(nested, dict) else values)
        if scale and "intrinsic_matrix" in values:
            return Rig(lens, depth_unit=round(min(float(scale), 1 / float(scale)), 9))
        return Rig(lens)


def _content(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".npy", ".npz"):
        arrays = np.load(path)
        return {"k": arrays} if isinstance(arrays, np.ndarray) else dict(arrays)
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), "replace")
    if "opencv-matrix" in text:
        return _opencv(text)
    bare = re.sub(r'#.*|"', "", text)
    if re.fullmatch(r"[\s\d.,;eE+\-\[\]]*", bare) and not bare.lstrip().startswith("- "):
        numbers = re.findall(r"[^\s,;\[\]]+", bare)
        if len(numbers) not in (9, 12, 16):
            raise ValueError(f"it has {len(numbers)} numbers. Give 3x3, with decimal points")
        return {"k": numbers}
    # YAML reads JSON too, unless that is indented with tabs. OpenCV's first line is no YAML.
    text = text.expandtabs().removeprefix("%YAML:1.0")
    values = next(filter(None, yaml.safe_load_all(text)), None)
    if not isinstance(values, dict):
        raise ValueError("it holds neither `key: value` lines, nor a matrix of numbers alone")
    return values


def _opencv(text: str) -> dict[str, Any]:
    def plain(node: Any) -> Any:
        if node.isSeq():
            return [plain(node.at(n)) for n in range(node.size())]
        if node.isMap():
            return {key: plain(node.getNode(key)) for key in node.keys()}  # noqa: SIM118
        return node.string() if node.isString() else node.real()

    storage = cv2.FileStorage(text.strip(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    return plain(storage.root())


def _calibration(values: dict[str, Any]) -> Calibration:
    fields: dict[str, Any] = {
        key: values[key] for key in ("roi", "binning_x", "binning_y") if key in values
    }
    for key, value in values.items():
        word = re.sub(r"[\W_]", "", str(key).lower())
        name = next((name for name in NAMES if re.fullmatch(NAMES[name], word)), None)
        if value is None:
            continue
        if name:
            value = value["data"] if isinstance(value, dict) and "data" in value else value
            if not np.array_equal(np.ravel(fields.setdefault(name, value)), np.ravel(value)):
                raise ValueError(f"'{key}' contradicts another key. Keep one of them")
        elif re.search(r"distortion|distcoef|^[kp][1-6]$", word):
            raise ValueError(f"'{key}' is unknown. Give the distortion as the list `D`")
    if "k" not in fields and {"fx", "fy", "cx", "cy"} <= fields.keys():
        fields["k"] = Calibration.of_intrinsics(*(fields[n] for n in ("fx", "fy", "cx", "cy"))).k
    if np.size(size := fields.get("size", ())) == 2:
        fields["width"], fields["height"] = np.ravel(np.array(size))
    if values.get("fisheye_model"):
        fields["distortion_model"] = "equidistant"
    for name in "kpd":
        fields[name] = np.array(fields.get(name, ()), float).ravel()
    if len(fields["k"]) in (12, 16):  # padded to take homogeneous points
        fields["k"] = fields["k"].reshape(-1, 4)[:3, :3].ravel()
    lens = Calibration.of_message(fields)
    if len(lens.k) != 9 or len(lens.p) not in (0, 12, 16):
        raise ValueError("it needs a 3x3 `camera_matrix` (or `K`), and any projection 3x4")
    if (lens.k[3], *lens.k[6:]) != (0, 0, 0, 1):
        raise ValueError(f"{list(lens.k)} is not of the form fx 0 cx, 0 fy cy, 0 0 1")
    return lens


def _kalibr(chain: dict[str, Any]) -> Rig:
    """A stereo camera's depth is in the view of its first infrared sensor."""
    cameras = [chain[f"cam{n}"] for n in range(len(chain)) if f"cam{n}" in chain]

    def first(pattern: str) -> int | None:
        topics = ["/".join(camera.get("rostopic", "").split("/")[-2:]) for camera in cameras]
        return next((n for n, topic in enumerate(topics) if re.search(pattern, topic)), None)

    if len(cameras) == 1:
        return Rig(_kalibr_camera(cameras[0]))
    depth, colour = first(r"depth|infra|\bir\b"), first("colou?r|rgb")
    if depth is None:
        raise ValueError("no `rostopic` tells which of its cameras is depth's. Keep only that one")
    if colour is None or colour == depth:
        return Rig(_kalibr_camera(cameras[depth]))
    from_first = [np.eye(4)]
    for camera in cameras[1:]:
        from_first.append(np.array(camera["T_cn_cnm1"], float) @ from_first[-1])
    extrinsics = from_first[colour] @ np.linalg.inv(from_first[depth])
    return Rig(_kalibr_camera(cameras[depth]), _kalibr_camera(cameras[colour]), extrinsics)


def _kalibr_camera(camera: dict[str, Any]) -> Calibration:
    if camera["camera_model"] != "pinhole":
        raise InputError(f"Kalibr's '{camera['camera_model']}' model is not read. Use pinhole.")
    if (model := camera.get("distortion_model", "none")) not in KALIBR_MODELS:
        raise unknown("distortion model of Kalibr", model, KALIBR_MODELS)
    width, height = map(int, camera["resolution"])
    return replace(
        Calibration.of_intrinsics(*map(float, camera["intrinsics"])),
        d=tuple(map(float, camera.get("distortion_coeffs") or ())),
        model=KALIBR_MODELS[model],
        size=(width, height),
    )
