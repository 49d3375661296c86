"""Colour for a rendered scene: skin, cloth and things of any colour, lit from anywhere."""

from collections.abc import Sequence

import cv2
import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.synthetic.rig import Mesh
from hand_pose_tracking.synthetic.scene import BODY_BONES, Scene

SKIN = np.array([(66, 42, 32), (128, 84, 58), (186, 130, 98), (224, 170, 142), (246, 208, 190)])
"""From dark to fair."""
GLOVED = 0.07
BEYOND = 1.2
"""Metres behind the hand from which a picture stands in for the room."""
TIP_BONES = (4, 7, 10, 13, 16)


def shaded(
    rng: np.random.Generator,
    scene: Scene,
    frame: int,
    camera: Camera,
    size: tuple[int, int],
    distance: float,
    textures: Sequence[np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """uint8 RGB and exact depth, with a hand at about `distance`.

    `textures` are pictures without hands, which give things their patterns and the room its look.
    """
    depth, surfaces = scene.render_surfaces(frame, camera, *size)
    palette, plain = _palette(rng, scene)
    albedo, pattern = palette[surfaces], patch(rng, textures, size)
    # Surfaces of one colour, such as a shirt's faces, get one strength.
    strength = ((palette.sum(1) % 1) ** 2 * ~plain)[surfaces, None]
    albedo += strength * (pattern - albedo)
    mottle = rng.standard_normal((size[1] // 6 + 1, size[0] // 6 + 1), np.float32)
    light = _light(rng, depth, camera.fx, distance) * (1 + 0.025 * cv2.resize(mottle, size))
    rgb = albedo * light[..., None]
    backdrop = depth > distance + rng.choice([0.15, BEYOND])
    np.copyto(rgb, patch(rng, textures, size), where=(backdrop & ~plain[surfaces])[..., None])
    return cv2.GaussianBlur(cv2.convertScaleAbs(rgb), (3, 3), rng.uniform(0.5, 0.9)), depth


def _palette(rng: np.random.Generator, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """A colour for each of the scene's surfaces, and whether it is free of patterns."""

    def any_colours(count: int) -> np.ndarray:
        return 255 * (
            rng.uniform(0.03, 0.95, (count, 1))
            + rng.normal(0, 0.25, (count, 3)) * rng.random((count, 1))
        ).clip(0, 1)

    tone = rng.uniform(0, len(SKIN) - 1)
    skin = np.array([np.interp(tone, range(len(SKIN)), c) for c in SKIN.T]) * rng.normal(1, 0.04, 3)
    worn = any_colours(1)[0] if rng.random() < GLOVED else None
    parts, plain = [], []
    for mesh, bones, _ in scene.meshes:
        is_body = bones.shape[1] == BODY_BONES
        bone = mesh.bones[mesh.faces[:, 0], 0]
        if is_body:
            parts.append(np.where((bone == 1)[:, None], skin, any_colours(BODY_BONES)[bone]))
        else:
            hand = _skin_of_hand(rng, mesh, skin)
            parts.append(hand if worn is None else np.where((bone > 0)[:, None], worn, hand))
        plain.append(np.full(len(bone), not is_body))
    solids, bare = any_colours(len(scene.kinds) + 1), rng.random() < 0.5
    # An upper arm is bare or of one cloth with its sleeve.
    solids[:-1][scene.limbs] = skin if bare else any_colours(1)
    plain.append(np.append(scene.limbs, False))
    return np.concatenate([*parts, solids]).astype(np.float32), np.concatenate(plain)


def _skin_of_hand(rng: np.random.Generator, mesh: Mesh, skin: np.ndarray) -> np.ndarray:
    """For each face. A paler palm, nails and the creases of joints tell one side from the other."""
    corners = mesh.vertices[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    back = normals[:, 2] / (np.linalg.norm(normals, axis=1) + 1e-12)
    bone, weight = mesh.bones[mesh.faces[:, 0], 0], mesh.weights[mesh.faces, 0].mean(1)
    palm = ((-back).clip(0, 1) * (bone > 0) * rng.uniform(0.2, 0.6))[:, None]
    colours = skin + palm * (np.array([235, 175, 160]) - skin)
    colours *= 1 - rng.uniform(0, 0.5) * (bone > 1)[:, None] * (1 - weight[:, None]) * (0.6, 1, 1)
    nail = rng.uniform(0, 255, 3) if rng.random() < 0.1 else 0.4 * skin + (140, 112, 108)
    reach = np.linalg.norm(corners[:, 0], axis=1)
    for tip in TIP_BONES[1:]:
        colours[(bone == tip) & (back > 0.45) & (reach > reach[bone == tip].max() - 0.012)] = nail
    return colours


def _light(
    rng: np.random.Generator, depth: np.ndarray, focal: float, distance: float
) -> np.ndarray:
    """Diffuse light from two lamps, darkened in hollows and where something casts a shadow."""
    pixel, near = distance / focal, np.minimum(depth, distance + 0.3)
    across, down = (
        cv2.GaussianBlur(cv2.Sobel(near, -1, *axis, scale=1 / (8 * pixel)).clip(-3, 3), (3, 3), 0)
        for axis in ((1, 0), (0, 1))
    )
    length, light = cv2.sqrt(across * across + down * down + 1), np.float32(rng.uniform(0.2, 0.7))
    for power in (rng.uniform(0.3, 0.8), rng.uniform(0, 0.3)):
        x, y = rng.normal(0, 0.9, 2).tolist()
        lit = ((across * x + down * y + 1) / length).clip(0) * (
            power / np.hypot(1, np.hypot(x, y)).item()
        )
        light = light + lit
    width = 2 * int(0.008 / pixel) + 3
    around = cv2.blur(near, (width, width))
    cast = np.roll(around, rng.normal(0, 0.012 / pixel, 2).astype(int), (0, 1))
    hollow, shadow = (((near - each) * 70).clip(0, 1) for each in (around, cast))
    return light * (1 - rng.uniform(0.1, 0.45) * hollow) * (1 - rng.uniform(0, 0.35) * shadow)


def patch(
    rng: np.random.Generator, textures: Sequence[np.ndarray], size: tuple[int, int]
) -> np.ndarray:
    texture = textures[int(rng.integers(len(textures)))]
    middle = rng.random(2) * texture.shape[1::-1]
    angle, scale = rng.uniform(0, 360), np.exp(rng.uniform(-0.4, 1.3))
    move = np.asarray(cv2.getRotationMatrix2D(middle.tolist(), angle, scale), float)
    move[:, 2] += np.divide(size, 2) - middle
    return cv2.warpAffine(texture, move, size, borderMode=cv2.BORDER_REFLECT)
