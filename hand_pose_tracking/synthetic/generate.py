"""Seeded, endless streams of labelled frames: close-ups, clips of them, and whole scenes."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.hands.visibility import exposure
from hand_pose_tracking.synthetic.person import Timeline
from hand_pose_tracking.synthetic.scene import Scene, random_scene
from hand_pose_tracking.synthetic.sensor import Sensor

CLIP_FRAMES = 16
WINDOW_METRES = 0.31
SCENE_FIELD = (1.45, 1.1)
"""Width and height in focal lengths."""


def close_ups(seed: int, *, moving: bool = False) -> Iterator[LabelledFrame]:
    """The part of a sensor's image around one hand, as stills or as clips of `CLIP_FRAMES`."""
    for number in count():
        rng = np.random.default_rng([seed, number, moving])
        rate = rng.choice([15, 30, 60], p=[0.2, 0.65, 0.15]) if moving else None
        scene = random_scene(Timeline(rng, CLIP_FRAMES, rate))
        centres = scene.joints[:, 0].mean(1)
        if centres[:, 2].min() < 0.16:
            continue
        frames = []
        for frame, centre in enumerate(centres):
            if frame % 4 == 0 and not (moving and frame):
                sensor = Sensor.random(rng, centre[2])
                focal = centre[2] / rng.uniform(0.002, 0.0025 + 0.0014 * centre[2])
            camera, size = _window(centre, focal)
            exact = scene.render(frame, camera, size, size)
            if exposure(DepthImage(exact, 1.0, camera), scene.joints[frame, 0]) > 0.45:
                depth = DepthImage(sensor.measure(rng, exact, focal, centre[2]), 0.001, camera)
                clip = number if moving else number * CLIP_FRAMES + frame
                frames.append(LabelledFrame(depth, scene.joints[frame, :1], scene.right[:1], clip))
        if not moving or len(frames) == CLIP_FRAMES:
            yield from frames


def decoys(seed: int) -> Iterator[LabelledFrame]:
    """Close-ups of heads, elbows and things. Each has one "joint": the middle of what it shows."""
    for number in count():
        rng = np.random.default_rng([seed, number, 3])
        scene = random_scene(Timeline(rng, 8), heaps=12)
        for frame in range(8):
            places = np.concatenate(
                [scene.solids[frame, :, :3, 3], scene.heads[frame].repeat(8, 0)]
            )
            clear = (
                np.linalg.norm(places[:, None] - scene.joints[frame].mean(1), axis=2).min(1) > 0.22
            )
            in_view = (np.abs(places[:, :2]).max(1) < places[:, 2]) & (
                np.abs(places[:, 2] - 1) < 0.7
            )
            for place in rng.permutation(places[clear & in_view])[:3]:
                place = place + rng.normal(0, 0.03, 3)
                focal = place[2] / rng.uniform(0.002, 0.0025 + 0.0014 * place[2])
                camera, size = _window(place, focal)
                exact = scene.render(frame, camera, size, size)
                surface = exact[size // 2, size // 2] + rng.uniform(0, 0.04)
                if abs(surface - place[2]) < 0.15:
                    pixels = Sensor.random(rng, surface).measure(rng, exact, focal, surface)
                    middle = (place * surface / place[2]).reshape(1, 1, 3)
                    yield LabelledFrame(DepthImage(pixels, 0.001, camera), middle, np.ones(1, bool))


def _window(centre: np.ndarray, focal: float) -> tuple[Camera, int]:
    size, camera = int(WINDOW_METRES * focal / centre[2]), Camera(focal, focal, 0, 0)
    return camera.window(*np.rint(camera.project(centre) - size / 2)), size


def whole_scenes(seed: int) -> Iterator[LabelledFrame]:
    """Stills of rooms with none, one or two hands in view, at the resolution that finding needs."""
    for number in count():
        rng = np.random.default_rng([seed, number, 2])
        people = rng.random() < 0.8
        scene = random_scene(Timeline(rng, 4), people=people, heaps=6 if people else 16)
        for frame in range(4):
            distance = max(scene.joints[frame, 0, 9, 2], 0.2) if people else rng.uniform(0.5, 1.3)
            focal = max(160, distance / 0.007)
            width, height = (int(focal * extent) for extent in SCENE_FIELD)
            camera = Camera(focal, focal, width / 2, height / 2)
            sensor = Sensor.random(rng, distance)
            yield photograph(rng, scene, frame, sensor, camera, (width, height), distance, number)


def photograph(
    rng: np.random.Generator,
    scene: Scene,
    frame: int,
    sensor: Sensor,
    camera: Camera,
    size: tuple[int, int],
    distance: float,
    clip: int = 0,
    stamp: float = 0.0,
) -> LabelledFrame:
    """One whole frame of a scene, with a hand at about `distance`."""
    pixels = sensor.measure(rng, scene.render(frame, camera, *size), camera.fx, distance)
    depth = DepthImage(pixels, 0.001, camera)
    return LabelledFrame(depth, scene.joints[frame], scene.right, clip, stamp)
