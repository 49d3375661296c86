import numpy as np
import pytest
from transforms3d.quaternions import quat2mat

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.core.geometry import turn
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.skeleton import MEDIAPIPE, SKELETONS
from hand_pose_tracking.hands import anatomy
from hand_pose_tracking.hands.crop import UP, Cube
from hand_pose_tracking.kinematics.hand import END, FLEX, MIDDLE, SPREAD
from hand_pose_tracking.synthetic.rig import random_rigs

CAMERA = Camera(500, 510, 320, 240)


def test_cube_coordinates_go_there_and_back():
    rng = np.random.default_rng(0)
    for _ in range(50):
        cube = Cube.around(
            rng.uniform((-0.5, -0.5, 0.3), (0.5, 0.5, 1.5)), rng.normal(size=3), 0.26
        )
        points = cube.centre + rng.uniform(-0.1, 0.1, (5, 3))
        np.testing.assert_allclose(cube.to_camera(cube.to_cube(points)), points, atol=1e-9)
        np.testing.assert_allclose(cube.rotation @ cube.rotation.T, np.eye(3), atol=1e-9)


@pytest.mark.parametrize(
    "lens",
    [
        {},
        {"distortion": (0.2, -0.1, 0.01, 0, 0)},
        {"distortion": (0.1, 0, 0, 0), "distortion_model": "equidistant"},
    ],
)
def test_a_crop_of_a_wall_lies_on_the_wall(lens):
    wall = DepthImage(
        np.full((480, 640), 700, np.uint16), 0.001, Camera(500, 510, 320, 240, **lens)
    )
    cube = Cube.around(np.array([0.2, -0.1, 0.68]), np.array([1.0, 1, 0]), 0.26)
    rows, columns = (np.indices((32, 32)).reshape(2, -1) + 0.5) / 16 - 1
    points = cube.to_camera(np.column_stack([columns, rows, cube.crop(wall, 32).ravel()]))
    np.testing.assert_allclose(points[:, 2], 0.7, atol=1e-5)


@pytest.mark.parametrize(
    ("metres", "value"), [(0, 1), (np.nan, 1), (np.inf, 1), (-np.inf, 1), (2, 1), (0.2, -1)]
)
def test_crops_are_clipped_and_invalid_depth_is_the_rear(metres, value):
    depth = DepthImage(np.full((480, 640), metres, np.float32), 1.0, CAMERA)
    assert (Cube.around(np.array([0, 0, 0.7]), UP, 0.26).crop(depth, 16) == value).all()


@pytest.mark.parametrize("numbers", [(0, 1, 1, 1), (np.nan, 1, 1, 1), (1, 1, 1, 1, (1, 2, 3))])
def test_an_unusable_calibration_is_refused(numbers):
    with pytest.raises(InputError, match="calibrat"):
        Camera(*numbers)


def hand(bend):
    angles = np.zeros((1, 5, 6))
    angles[:, 0, SPREAD] = 0.9
    angles[:, 1:, [FLEX, MIDDLE, END]] = bend
    return random_rigs(np.random.default_rng(0))[0].pose(angles, np.eye(3)[None])[0][0]


@pytest.mark.parametrize("right", [True, False])
def test_the_palm_points_to_the_fingers_and_out_of_the_back(right):
    rotation = turn(0, 0.7) @ turn(2, 2.5)
    joints = (hand(0.3) * (1 if right else (-1, 1, 1))) @ rotation.T
    _, (x, y, z, w) = anatomy.palm_pose(joints, MEDIAPIPE, right=right)
    axes = quat2mat((w, x, y, z))
    assert axes[:, 0] @ rotation[:, 1] > 0.97
    assert axes[:, 2] @ rotation[:, 2] > 0.97
    assert anatomy.is_right(joints[None], MEDIAPIPE) == right


@pytest.mark.parametrize("skeleton", SKELETONS.values(), ids=SKELETONS)
def test_a_hand_skeleton_is_a_tree(skeleton):
    assert sorted([skeleton.root, *(child for _, child in skeleton.bones)]) == list(
        range(len(skeleton.joints))
    )


def test_the_palm_turns_with_the_hand_through_any_angle():
    rng, joints = np.random.default_rng(0), random_rigs(np.random.default_rng(0))[0].joints

    def axes(points):
        return quat2mat(np.roll(anatomy.palm_pose(points, MEDIAPIPE, right=True)[1], 1))

    half_turns = [np.diag(signs) @ axes(joints).T for signs in 2 * np.eye(3) - 1]
    for rotation in [*half_turns, *map(quat2mat, rng.normal(size=(50, 4)))]:
        np.testing.assert_allclose(axes(joints @ rotation.T), rotation @ axes(joints), atol=1e-6)
