"""A person who shows their hands to a fixed camera: for the demo, benchmarks and tests."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.synthetic import person, room
from hand_pose_tracking.synthetic.generate import photograph
from hand_pose_tracking.synthetic.person import Timeline
from hand_pose_tracking.synthetic.rig import random_rigs
from hand_pose_tracking.synthetic.scene import Scene, looking_at
from hand_pose_tracking.synthetic.sensor import TYPICAL, Sensor

FIELD_OF_VIEW = 0.82
"""The default focal length, in image widths."""


def staged_scene(
    seed: int, frames: int, hands: int, rate: float = 30.0, pace: float = 0.9
) -> Scene:
    """The right hand is raised first. `pace` is the seconds from one pose to the next."""
    time = Timeline(np.random.default_rng([seed, 4]), frames, rate)
    hand, body = random_rigs(time.rng)
    arms = [
        person.moving_arm(time, hand, body, right=not side, posture=person.GREETING, pace=pace)
        if side < hands
        else person.moving_arm(time, hand, body, right=not side, posture=person.HANGING, roam=0)
        for side in range(2)
    ]
    props = room.shell(time.rng, seated=True) + room.desk(time.rng, np.array([0.36]))[:1]
    view = np.broadcast_to(looking_at(np.array([0, -0.1, -1.05]), np.zeros(3)), (frames, 4, 4))
    scene = Scene.of(view, arms, [(body.mesh, person.body_bones(time, body, seated=True))], props)
    return replace(scene, joints=scene.joints[:, :hands], right=scene.right[:hands])


def filmed(
    scene: Scene,
    size: tuple[int, int] = (640, 480),
    rate: float = 30.0,
    sensor: Sensor | None = None,
) -> Iterator[LabelledFrame]:
    rng, (width, height) = np.random.default_rng(0), size
    focal = FIELD_OF_VIEW * height * 4 / 3
    camera = Camera(focal, focal, (width - 1) / 2, (height - 1) / 2)
    for frame in range(len(scene.joints)):
        yield photograph(
            rng, scene, frame, sensor or TYPICAL, camera, size, 0.7, stamp=frame / rate
        )
