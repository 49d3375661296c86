"""One hand, whatever the camera and whatever else is in view."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import SEED, error_mm, follow, staged

from hand_pose_tracking import Camera
from hand_pose_tracking.core.geometry import affine, apply, turn
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

RATIONAL = (5.2, 3.3, 1e-4, -1e-4, 0.17, 5.55, 5.0, 0.9)


def moved(scene, transform):
    """`transform` is one for all frames, or one for each."""
    transform = np.broadcast_to(transform, (len(scene.joints), 4, 4))[:, None]
    meshes = [(mesh, transform @ bones, proper) for mesh, bones, proper in scene.meshes]
    return replace(
        scene, joints=apply(transform, scene.joints), meshes=meshes, solids=transform @ scene.solids
    )


def aimed_at(scene, x, y):
    """With the camera turned so that the hand lies (x, y) focal lengths off centre."""
    (a, b, c), length = scene.joints[0, 0].mean(0), np.hypot(x, 1)
    centred = turn(0, np.arctan2(b, np.hypot(a, c))) @ turn(1, -np.arctan2(a, c))
    return moved(
        scene,
        affine(turn(1, np.arctan(x)) @ turn(0, -np.arctan2(y, length)) @ centred, np.zeros(3)),
    )


def error(tracker, scene, depth, camera):
    tracker.reset()
    (hand,) = tracker.update(depth, camera, 0)
    return error_mm(hand.joints, scene.joints[0, 0])


@pytest.fixture(scope="module")
def pose():
    return aimed_at(staged_scene(SEED, 1, 1), 0, 0)


def pinhole_error(tracker, scene, width, height, focal):
    camera = Camera(focal, focal, width / 2, height / 2)
    return error(tracker, scene, scene.render(0, camera, width, height), camera)


@pytest.mark.parametrize(
    "camera",
    [
        (424, 240, 240),
        (512, 424, 365),
        (640, 576, 504),
        (848, 480, 425),
        (1280, 720, 640),
        (1280, 720, 900),
    ],
)
def test_resolution_and_focal_length_hardly_matter(tracker, pose, camera):
    assert (
        abs(pinhole_error(tracker, pose, *camera) - pinhole_error(tracker, pose, 640, 480, 525)) < 5
    )


def test_a_corner_of_a_wide_unrectified_image_is_as_good_as_the_centre(tracker, pose):
    scene, wide = aimed_at(pose, 0.58, 0.44), Camera(504, 504, 700, 700)
    lens = Camera(504, 504, 320, 288, RATIONAL, "rational_polynomial")
    raw = np.indices((576, 640))[::-1].reshape(2, -1).T[:, None].astype(np.float32)
    rays = cv2.undistortPoints(raw, lens.matrix, np.array(RATIONAL), P=wide.matrix).reshape(
        576, 640, 2
    )
    depth = cv2.remap(scene.render(0, wide, 1400, 1400), rays, None, cv2.INTER_NEAREST)
    assert (lens.project(scene.joints[0, 0].mean(0)) > (550, 460)).all()
    assert abs(error(tracker, scene, depth, lens) - pinhole_error(tracker, pose, 640, 480, 525)) < 5


def test_the_size_may_change_mid_stream(tracker):
    frames = staged()[:6] + list(filmed(staged_scene(SEED, 12, 1), (848, 480)))[6:9]
    frames += list(filmed(staged_scene(SEED, 12, 1), (424, 240)))[9:]
    hands = [hand for (hand,) in follow(tracker, frames)]
    assert {hand.id for hand in hands} == {0}
    assert max(error_mm(h.joints, f.joints[0]) for h, f in zip(hands, frames, strict=True)) < 15


def test_a_mirrored_frame_gives_mirrored_joints_and_the_other_side(tracker):
    flipped = [replace(f, depth=replace(f.depth, pixels=f.depth.pixels[:, ::-1])) for f in staged()]
    pairs = list(zip(follow(tracker, staged()), follow(tracker, flipped), strict=True))
    assert {(plain.side, mirrored.side) for (plain,), (mirrored,) in pairs} == {("right", "left")}
    gaps = [error_mm(mirrored.joints * (-1, 1, 1), plain.joints) for (plain,), (mirrored,) in pairs]
    assert np.mean(gaps) < 3


def test_a_desk_edge_nearer_than_the_hand_does_not_fool_it(tracker):
    frames = [replace(f, depth=replace(f.depth, pixels=f.depth.pixels.copy())) for f in staged()]
    for frame in frames:
        frame.depth.pixels[400:] = np.linspace(420, 250, 80)[:, None]
    assert all(
        error_mm(hand.joints, f.joints[0]) < 15
        for (hand,), f in zip(follow(tracker, frames), frames, strict=True)
    )


@pytest.mark.parametrize("gap", [0.08, 0.15])
def test_crossing_hands_keep_their_ids(tracker, gap):
    count, camera = 40, Camera(525, 525, 320, 240)
    both = staged_scene(SEED, count, 2, pace=30)
    sweep = np.linspace(-0.17, 0.17, count)[:, None] * (1, 0, 0)
    paths = [sweep + (0, 0, 0.6), -sweep + (0, 0.02, 0.6 + gap)]
    arms = [
        moved(
            replace(
                both, meshes=both.meshes[n : n + 1], kinds=both.kinds[:0], solids=both.solids[:, :0]
            ),
            affine(np.eye(3), path - both.joints[:, n].mean(1)),
        )
        for n, path in enumerate(paths)
    ]
    seen = []
    for frame in range(count):
        depth = np.minimum(*(arm.render(frame, camera, 640, 480) for arm in arms))
        hands = sorted(tracker.update(depth, camera, frame / 30), key=lambda hand: hand.position[0])
        seen.append([(hand.id, hand.side) for hand in hands])
    assert [side for _, side in seen[0]] == ["right", "left"]
    assert seen[-1] == seen[0][::-1]
