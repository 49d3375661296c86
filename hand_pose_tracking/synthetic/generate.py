"""Seeded, endless streams of labelled frames: close-ups, clips of them, and whole scenes."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.synthetic.crumple import crumpled
from hand_pose_tracking.synthetic.person import Timeline
from hand_pose_tracking.synthetic.scene import Scene, random_scene
from hand_pose_tracking.synthetic.sensor import Sensor
from hand_pose_tracking.synthetic.showing import showing_scene
from hand_pose_tracking.synthetic.workbench import workbench_scene

CLIP_FRAMES = 16
AT_WORK, SHOWING = 0.45, 0.55
"""Shares: of all scenes, and of the close stills that are not at work."""
WINDOW_METRES, NEGATIVE_METRES = 0.37, 0.44
SCENE_FIELD = (1.45, 1.1)
"""Width and height in focal lengths."""


def any_scene(
    time: Timeline,
    *,
    people: bool = True,
    heaps: int = 2,
    at_work: float = AT_WORK,
    farthest: float = 1.5,
) -> Scene:
    """A workbench, with the chance `at_work`, or else a person in a room."""
    if time.rng.random() < at_work:
        return workbench_scene(time, people=people, farthest=farthest)
    return random_scene(time, people=people, heaps=heaps, farthest=farthest)


def close_ups(
    seed: int, *, moving: bool = False, metres: float = WINDOW_METRES, coarse: float = 1.0
) -> Iterator[LabelledFrame]:
    """The part of a sensor's image around one hand, as stills or as clips of `CLIP_FRAMES`.

    It is `metres` wide, and its pixels are `coarse` times as large as a usual sensor's.
    """
    for number in count():
        rng = np.random.default_rng([seed, number, moving])
        rate = float(rng.choice([15, 30, 60], p=[0.2, 0.65, 0.15])) if moving else None
        farthest = float(rng.choice([1.5, 3.0], p=[0.93, 0.07]))
        at_work = rng.random() < AT_WORK
        if not (moving or at_work) and rng.random() < SHOWING:
            scene = showing_scene(rng, CLIP_FRAMES)
        else:
            scene = any_scene(Timeline(rng, CLIP_FRAMES, rate), at_work=at_work, farthest=farthest)
        centres = scene.joints[:, 0].mean(1)
        if centres[:, 2].min() < 0.16:
            continue
        frames = []
        for frame, centre in enumerate(centres):
            if frame % 4 == 0 and not (moving and frame):
                # Robots mostly watch their tables in stereo.
                kind = "stereo" if at_work and rng.random() < 0.45 else None
                sensor = Sensor.random(rng, centre[2], kind)
                focal = _focal(rng, centre[2]) / coarse
            camera, size = _window(centre, focal, metres)
            exact = scene.render(frame, camera, size, size)
            if scene.shown(frame, camera, exact, 0) > 0.55:
                if not moving and rng.random() < 0.2:
                    exact = crumpled(rng, exact, camera, centre[2], scene.joints[frame, :1])
                depth = DepthImage(sensor.measure(rng, exact, focal, centre[2]), 0.001, camera)
                clip = number if moving else number * CLIP_FRAMES + frame
                frames.append(LabelledFrame(depth, scene.joints[frame, :1], scene.right[:1], clip))
        if not moving or len(frames) == CLIP_FRAMES:
            yield from frames


def negatives(seed: int) -> Iterator[LabelledFrame]:
    """Close-ups of heads, limbs, robots and things. Each has one "joint": its middle."""
    for number in count():
        rng = np.random.default_rng([seed, number, 3])
        scene = any_scene(Timeline(rng, 8), people=rng.random() < 0.7, heaps=12, at_work=0.4)
        for frame in range(8):
            hands = scene.joints[frame]
            forearms = hands[:, 0] + 1.3 * (hands[:, 0] - hands[:, 9])
            places = np.concatenate(
                [
                    scene.solids[frame, :, :3, 3],
                    scene.body_points(rng, frame),
                    forearms.repeat(2, 0),
                ]
            )
            clear = (np.linalg.norm(places[:, None] - hands.mean(1), axis=2) > 0.17).all(1)
            in_view = (np.abs(places[:, :2]).max(1) < places[:, 2]) & (
                np.abs(places[:, 2] - 1) < 0.7
            )
            for place in rng.permutation(places[clear & in_view])[:5]:
                place = place + rng.normal(0, 0.03, 3)
                focal = _focal(rng, place[2])
                camera, size = _window(place, focal, NEGATIVE_METRES)
                exact = scene.render(frame, camera, size, size)
                surface = exact[size // 2, size // 2] + rng.uniform(0, 0.04)
                if abs(surface - place[2]) < 0.15:
                    if rng.random() < 0.7:
                        exact = crumpled(rng, exact, camera, surface, hands[:0])
                    pixels = Sensor.random(rng, surface).measure(rng, exact, focal, surface)
                    middle = (place * surface / place[2]).reshape(1, 1, 3)
                    yield LabelledFrame(DepthImage(pixels, 0.001, camera), middle, np.ones(1, bool))


def _focal(rng: np.random.Generator, distance: float) -> float:
    return distance / rng.uniform(0.002, 0.0025 + 0.0014 * distance)


def _window(centre: np.ndarray, focal: float, metres: float) -> tuple[Camera, int]:
    size, camera = int(metres * focal / centre[2]), Camera(focal, focal, 0, 0)
    return camera.window(*np.rint(camera.project(centre) - size / 2)), size


def whole_scenes(seed: int) -> Iterator[LabelledFrame]:
    """Stills of rooms with none, one or two hands in view, at the resolution that finding needs."""
    for number in count():
        rng = np.random.default_rng([seed, number, 2])
        people = rng.random() < 0.8
        if people and rng.random() < SHOWING / 4:
            scene = showing_scene(rng, 6)
        else:
            scene = any_scene(Timeline(rng, 6), people=people, heaps=6 if people else 16)
        for frame in range(6):
            distance = max(scene.joints[frame, 0, 9, 2], 0.2) if people else rng.uniform(0.5, 1.3)
            focal = max(160, distance / 0.007)
            width, height = (int(focal * extent) for extent in SCENE_FIELD)
            camera = Camera(focal, focal, width / 2, height / 2)
            sensor = Sensor.random(rng, distance)
            exact = scene.render(frame, camera, width, height)
            if rng.random() < 0.5:
                exact = crumpled(rng, exact, camera, distance, scene.joints[frame])
            depth = DepthImage(sensor.measure(rng, exact, focal, distance), 0.001, camera)
            yield LabelledFrame(depth, scene.joints[frame], scene.right, number)


def photograph(
    rng: np.random.Generator,
    scene: Scene,
    frame: int,
    sensor: Sensor,
    camera: Camera,
    size: tuple[int, int],
    distance: float,
    stamp: float = 0.0,
) -> LabelledFrame:
    """One whole frame of a scene, with a hand at about `distance`."""
    pixels = sensor.measure(rng, scene.render(frame, camera, *size), camera.fx, distance)
    depth = DepthImage(pixels, 0.001, camera)
    return LabelledFrame(depth, scene.joints[frame], scene.right, stamp=stamp)
