"""Metres for a made-up person: flat panels at known depths, seen by any camera."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_pose_tracking import BodyTracker, Camera
from hand_pose_tracking.body.lifting import lifted
from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.video import video_frames

LENS = Camera(600, 600, 319.5, 239.5)
RGB = np.zeros((480, 640, 3), np.uint8)
PIXELS = np.column_stack(
    [
        [320.0, 390, 250, 470, 200, 560, -20, 365, 275],
        [100, 170, 170, 200, 300, 200, 330, 370, 370],
    ]
)
# Left, top, right and bottom in the colour image, and metres.
PERSON = [(235, 150, 405, 480, 1.5), (290, 60, 350, 150, 1.5), (405, 185, 575, 215, 1.3)]
BESIDE = np.eye(4)
BESIDE[:3, :3] = Rotation.from_rotvec([0.1, 0.02, -0.01]).as_matrix()
BESIDE[:3, 3] = 0.052, -0.004, 0.004


def depth_of(panels, camera=LENS, to_colour=None, shape=(480, 640), wall=2.2):
    to_colour = np.eye(4) if to_colour is None else to_colour
    places = np.indices(shape, float)[::-1].reshape(2, -1).T
    plane = camera.lens.undistortPoints(places[:, None], camera.matrix, np.array(camera.distortion))
    rays = np.column_stack([plane[:, 0], np.ones(len(plane))]) @ to_colour[:3, :3].T
    metres = np.full(len(rays), np.inf)
    for left, top, right, bottom, z in [(-9999, -9999, 9999, 9999, wall), *panels]:
        along = (z - to_colour[2, 3]) / rays[:, 2]
        x, y = LENS.project(rays * along[:, None] + to_colour[:3, 3]).T
        hit = (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
        metres[hit] = np.minimum(metres, along)[hit]
    return DepthImage(metres.reshape(shape).astype(np.float32), 1.0, camera)


def lift(depth, pixels=PIXELS, *unaligned):
    return lifted(pixels, 200, depth, ColourImage.beside(depth, RGB, *unaligned))


def test_joints_never_land_on_the_wall_behind():
    joints = lift(depth_of(PERSON, LENS.scaled(0.5, 0.5), shape=(240, 320)))
    np.testing.assert_allclose(joints[:, 2], [1.5, 1.5, 1.5, 1.3, 1.5, 1.3, 1.5, 1.5, 1.5], 1e-6)
    np.testing.assert_allclose(LENS.project(joints), PIXELS, atol=1e-6)


@pytest.mark.parametrize("unaligned", [(), (LENS, BESIDE)])
def test_a_torso_without_depth_has_no_metres(unaligned):
    assert (
        lift(DepthImage(np.zeros((480, 640), np.uint16), 0.001, LENS), PIXELS, *unaligned) is None
    )


@pytest.mark.parametrize("unit", [4, 10, 0.1])
def test_depth_in_another_unit_gives_no_giants_or_dolls(unit):
    assert lift(DepthImage(depth_of(PERSON).pixels, unit, LENS)) is None


@pytest.mark.parametrize("ahead", [0.15, 0.3, 0.45])
@pytest.mark.parametrize(
    "hands",
    [
        [(270, 165, 370, 290)],
        [(265, 150, 375, 260), (200, 240, 440, 290)],
        [(200, 195, 440, 400)],
        [(225, 140, 300, 240)],
    ],
    ids=["together", "with forearms", "folded arms", "on one shoulder"],
)
def test_hands_before_the_chest_leave_the_shoulders_where_they_are(hands, ahead):
    joints = lift(depth_of(PERSON + [(*hand, 1.5 - ahead) for hand in hands]))
    # A hand that covers a shoulder from nearby cannot be told from it.
    shoulders = joints[1:2] if hands[0][1] < 150 and ahead < 0.2 else joints[1:3]
    np.testing.assert_allclose(shoulders[:, 2], 1.5, atol=0.01)


def test_a_wrist_before_the_chest_has_its_own_depth_though_its_elbow_has_none():
    pixels = PIXELS.copy()
    pixels[6] = 300, 230
    assert lift(depth_of([*PERSON, (270, 200, 330, 260, 1.05)]), pixels)[6, 2] == pytest.approx(
        1.05
    )


def test_a_turned_torso_has_one_shoulder_nearer():
    slices = [(x, 150, x + 10, 480, 1.5 + (x - 315) * 0.002) for x in range(235, 405, 10)]
    np.testing.assert_allclose(lift(depth_of(slices))[1:3, 2], [1.64, 1.36], atol=0.03)


@pytest.mark.parametrize(
    "camera",
    [Camera(385, 385, 320, 240), Camera(420, 420, 322, 236, (0.2, -0.1, 0.001, 0.002, 0.01))],
)
def test_unaligned_depth_gives_the_joints_of_aligned_depth(camera):
    joints = lift(depth_of(PERSON, camera, BESIDE), PIXELS, LENS, BESIDE)
    np.testing.assert_allclose(joints, lift(depth_of(PERSON)), atol=0.003)


def test_the_api_gives_a_real_person_metres_from_aligned_and_unaligned_depth(data):
    _, rgb = next(video_frames(data / "bodies/signing_clips/book.mkv"))
    (body,) = BodyTracker().update(rgb, 0)
    (left, top), right = body.pixels[2] - 15, body.pixels[1, 0] + 15
    panels = [(left, top - 150, right, 480, 1.5), (left + 45, top + 20, right - 45, top + 130, 1.2)]
    wide = Camera(385, 385, 320, 240)
    for camera, extra in ((LENS, {}), (wide, {"color_camera": LENS, "depth_to_color": BESIDE})):
        metres = depth_of(panels, camera, extra.get("depth_to_color")).pixels
        depth = np.rint(1000 * metres).astype(np.uint16)
        (body,) = BodyTracker().update(rgb, 0, depth=depth, camera=camera, **extra)
        np.testing.assert_allclose(body.joints[1:3, 2], 1.5, atol=0.003)
        np.testing.assert_allclose(LENS.project(body.joints), body.pixels, atol=1e-6)
