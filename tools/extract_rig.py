"""Writes the generator's rig from the Anny body model (`pip install anny`; its assets are CC0)."""

import anny
import numpy as np

from hand_pose_tracking.core.geometry import axes_along, unit
from hand_pose_tracking.kinematics.hand import DIGITS
from hand_pose_tracking.synthetic.rig import RIG_FILE, strongest_bones

SHAPES = 32
HAND_LENGTH = 0.183
FOREARM_LENGTH = 0.255
PHALANGES = [f"finger{digit}-{bone}.R" for digit in range(1, 6) for bone in (1, 2, 3)]
LOCAL_CHANGES = [
    "r-hand-fingers-length-incr",
    "r-hand-fingers-diameter-incr",
    "r-hand-fingers-distance-incr",
    "r-lowerarm-fat-incr",
    "measure-wrist-circ-incr",
]

model = anny.Anny(local_changes="default")
names = model.bone_labels
faces = model.faces.numpy()
skin = np.zeros((len(model.template_vertices), len(names)))
rows = np.arange(len(skin))[:, None]
np.add.at(skin, (rows, model.vertex_bone_indices.numpy()), model.vertex_bone_weights.numpy())


def weight_of(*prefixes: str, side: str = "") -> np.ndarray:
    return skin[:, [name.startswith(prefixes) and name.endswith(side) for name in names]].sum(1)


arm_weights = np.column_stack(
    [
        weight_of("lowerarm", "upperarm", side=".R"),
        weight_of("wrist", "metacarpal", side=".R"),
        *(weight_of(name) for name in PHALANGES),
    ]
)
on_arm = weight_of("lowerarm", "wrist", "metacarpal", "finger", side=".R") > 0.4
on_body = weight_of("upperarm", "lowerarm", "wrist", "metacarpal", "finger", "eye") < 0.8


def hand_of(vertices: np.ndarray, poses: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The right arm in the hand's frame, its joints moved to where anatomy has them."""
    joints = np.zeros((21, 3))
    joints[0] = poses["wrist.R"][:3, 3]
    joints[DIGITS[:, :3].ravel()] = [poses[name][:3, 3] for name in PHALANGES]
    for digit, chain in enumerate(DIGITS):
        pad = vertices[arm_weights[:, 4 + 3 * digit] > 0.5]
        reach = np.linalg.norm(pad - joints[chain[2]], axis=1)
        end = pad[reach > 0.9 * reach.max()].mean(0)
        joints[chain[3]] = joints[chain[2]] + 0.88 * (end - joints[chain[2]])
    # Anny's wrist lies down the arm, and its knuckles almost at the webbing.
    palm = joints[9] - joints[0]
    joints[DIGITS[1:, 0]] -= 0.09 * palm
    joints[1] += 0.2 * (joints[0] - joints[1])
    joints[0] += 0.09 * palm
    axes = axes_along(palm, joints[17] - joints[5])
    scale = HAND_LENGTH / np.linalg.norm(np.diff(joints[[0, *DIGITS[2]]], axis=0), axis=1).sum()
    local = (vertices - joints[0]) @ axes * scale
    # Straighten the wrist, and give every forearm one length.
    elbow = (poses["lowerarm01.R"][:3, 3] - joints[0]) @ axes * scale
    stretch = (1, FOREARM_LENGTH / np.linalg.norm(elbow), 1)
    straight = local @ axes_along(-elbow, np.array([1.0, 0, 0])) * stretch
    local += arm_weights[:, :1] * (straight - local)
    return {
        "hand_vertices": local[on_arm],
        "hand_joints": (joints - joints[0]) @ axes * scale,
        "hand_hinges": np.array([-poses[n][:3, 0] @ axes for n in PHALANGES]).reshape(5, 3, 3),
    }


def hand_weights(vertices: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Anny's weights, with the skin beyond the moved knuckles handed to the fingers."""
    weights = arm_weights[on_arm]
    offsets = vertices[:, None] - joints[DIGITS[1:, 0]]
    nearest = np.exp(-np.minimum((offsets[..., 0] / 0.009) ** 2, 50))
    beyond = np.clip(0.5 + offsets[..., 1] / 0.02, 0, 1)
    moved = weights[:, 1:2] * beyond * nearest / nearest.sum(1, keepdims=True)
    weights[:, 5::3] += moved
    weights[:, 1] -= moved.sum(1)
    return weights


def body_of(vertices: np.ndarray, poses: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    pivots = np.array(
        [poses[n][:3, 3] for n in ("upperarm01.R", "neck02", "upperleg01.R", "lowerleg01.R")]
    )
    origin = pivots[0] * (0, 1, 1)
    upright = (
        np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]) * 1.42 / (origin[2] - vertices[:, 2].min())
    )
    return {
        "body_vertices": (vertices[on_body] - origin) @ upright,
        "body_pivots": (pivots - origin) @ upright,
    }


def faces_among(kept: np.ndarray) -> np.ndarray:
    return (np.cumsum(kept) - 1)[faces[kept[faces].all(1)]]


def simplify(part: str, cell: np.ndarray, part_faces: np.ndarray, weights: np.ndarray) -> None:
    """Merges the vertices that share a cell: detail finer than a sensor's only costs time."""
    vertices = rig[f"{part}_vertices"]
    keys = np.column_stack([np.floor(vertices.mean(0) / cell), cell, weights.argmax(1)])
    _, group = np.unique(keys, axis=0, return_inverse=True)
    mean = np.eye(group.max() + 1)[group].T
    mean /= mean.sum(1, keepdims=True)
    merged = group[part_faces]
    rig[f"{part}_vertices"] = mean @ vertices
    rig[f"{part}_faces"] = merged[(merged != np.roll(merged, 1, axis=1)).all(1)]
    rig[f"{part}_bones"], rig[f"{part}_weights"] = strongest_bones(mean @ weights)


rng = np.random.default_rng(0)
people = []
for _ in range(SHAPES):
    phenotype = {name: rng.uniform(0.1, 0.9) for name in model.phenotype_labels}
    phenotype |= {"age": rng.uniform(0.5, 0.95), "gender": rng.uniform()}
    changes = {name: rng.uniform(-0.6, 0.7) for name in LOCAL_CHANGES}
    output = model(phenotype_kwargs=phenotype, local_changes_kwargs=changes)
    rest = output["rest_vertices"][0].numpy()
    bones = dict(zip(names, output["rest_bone_poses"][0].numpy(), strict=True))
    people.append(hand_of(rest, bones) | body_of(rest, bones))
rig = {key: np.stack([person[key] for person in people]) for key in people[0]}
rig["hand_hinges"] = unit(rig["hand_hinges"])

skinning = hand_weights(rig["hand_vertices"].mean(0), rig["hand_joints"].mean(0))
simplify("hand", np.full((on_arm.sum(), 1), 0.005), faces_among(on_arm), skinning)
limbs = [weight_of("head", "neck03"), weight_of("upperleg"), weight_of("lowerleg", "foot", "toe")]
skinning = np.column_stack([1 - sum(limbs), *limbs])[on_body]
simplify("body", np.where(skinning[:, 1:2] > 0.3, 0.02, 0.045), faces_among(on_body), skinning)
np.savez_compressed(
    RIG_FILE, **{k: v.astype("f2" if v.dtype.kind == "f" else "u2") for k, v in rig.items()}
)
print({key: value.shape for key, value in rig.items()})
