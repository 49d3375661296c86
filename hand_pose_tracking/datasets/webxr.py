"""The rigged right hand of the WebXR input profiles, which no model has been trained on."""

import json
from pathlib import Path

import numpy as np

from hand_pose_tracking.core.errors import reading
from hand_pose_tracking.core.geometry import axes_along
from hand_pose_tracking.kinematics.hand import DIGITS
from hand_pose_tracking.synthetic.rig import HandRig, Mesh

COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
JOINTS = [
    "wrist",
    *(f"thumb-{joint}" for joint in ("metacarpal", "phalanx-proximal", "phalanx-distal", "tip")),
    *(
        f"{finger}-finger-{joint}"
        for finger in ("index", "middle", "ring", "pinky")
        for joint in ("phalanx-proximal", "phalanx-intermediate", "phalanx-distal", "tip")
    ),
]


def read_webxr_hand(path: Path) -> HandRig:
    with reading(path, "the WebXR right hand, as binary glTF"):
        content = path.read_bytes()
        end = 20 + int.from_bytes(content[12:16], "little")
        model = json.loads(content[20:end])

        def array(index: int) -> np.ndarray:
            accessor = model["accessors"][index]
            start = end + 8 + model["bufferViews"][accessor["bufferView"]]["byteOffset"]
            width, kind = WIDTHS[accessor["type"]], COMPONENTS[accessor["componentType"]]
            return np.frombuffer(content, kind, accessor["count"] * width, start).reshape(-1, width)

        skin, primitive = model["skins"][0], model["meshes"][0]["primitives"][0]
        names = [model["nodes"][node]["name"] for node in skin["joints"]]
        binds = np.linalg.inv(array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2))
        binds = binds[[names.index(name) for name in JOINTS]].astype(float)
        vertices, bones, weights = (
            array(primitive["attributes"][k]) for k in ("POSITION", "JOINTS_0", "WEIGHTS_0")
        )
        faces = array(primitive["indices"]).reshape(-1, 3).astype(np.int32)
    places = binds[:, :3, 3]
    axes = axes_along(places[9] - places[0], places[17] - places[5])
    joints = (places - places[0]) @ axes
    frames = axes_along(np.diff(joints[DIGITS], axis=1), binds[DIGITS[:, :3], :3, 0] @ axes)
    # A tip moves with the bone before it, and a finger's metacarpal with the palm.
    ours = {
        JOINTS[joint]: 2 + 3 * digit + min(n, 2)
        for digit, chain in enumerate(DIGITS)
        for n, joint in enumerate(chain)
    }
    renumbered = np.array([ours.get(name, 1) for name in names], np.int32)[bones]
    return HandRig(
        Mesh((vertices - places[0]) @ axes, faces, renumbered, weights.astype(float)),
        joints,
        frames,
    )
