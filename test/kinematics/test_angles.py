import numpy as np
import pytest
from mechanisms import FIST, OPEN, PINCH, anywhere, hand_of, joints_for

from hand_pose_tracking import Hand
from hand_pose_tracking.core.skeleton import ICVL, MSRA, NYU
from hand_pose_tracking.evaluation import angle_scores
from hand_pose_tracking.inference.weights import shipped
from hand_pose_tracking.kinematics.description import describe
from hand_pose_tracking.kinematics.hand import JOINT_NAMES, LEAST, MOST, MOVING
from hand_pose_tracking.robots.urdf import read_urdf
from hand_pose_tracking.synthetic.fingers import random_fingers
from hand_pose_tracking.synthetic.rig import random_rigs


def angles_of(hand):
    return np.array([hand.angles[name] for name in JOINT_NAMES])


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_renderer_s_angles_come_back_from_its_joints_in_any_pose(side):
    rng, errors = np.random.default_rng(0), []
    for _ in range(10):
        rig = random_rigs(rng)[0]
        truth = random_fingers(rng, rig, 10)
        for angles, joints in zip(
            truth, rig.pose(truth, np.eye(3)[None].repeat(10, 0))[0], strict=True
        ):
            hand = hand_of(anywhere(rng, joints * (1 if side == "right" else -1, 1, 1)), side)
            errors.append(np.degrees(np.abs(angles_of(hand) - angles[MOVING])))
    assert np.mean(errors) < 3 and np.mean(errors, axis=0).max() < 10


def test_angles_keep_their_limits_whatever_the_joints():
    for joints in [np.zeros((21, 3)), *np.random.default_rng(0).normal(0, 0.05, (30, 21, 3))]:
        angles = angles_of(hand_of(joints))
        assert (LEAST[MOVING] <= angles).all() and (angles <= MOST[MOVING]).all()


def test_other_skeletons_give_the_same_angles_or_none():
    joints, reordered = joints_for(PINCH), np.empty((21, 3))
    reordered[MSRA.landmarks] = joints
    assert Hand.of(1, 1, reordered, np.ones(21), MSRA, right=True).angles == hand_of(joints).angles
    for skeleton in (NYU, ICVL):
        count = len(skeleton.joints)
        hand = Hand.of(1, 1, joints[:count], np.ones(count), skeleton, right=True)
        assert (hand.angles, hand.gesture, hand.ray) == ({}, "none", None)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_shipped_urdf_shows_the_hand_under_its_palm_frame(side):
    path, rng = shipped("config") / f"{side}_hand.urdf", np.random.default_rng(0)
    assert path.read_text() == describe(side)
    robot = read_urdf(path)
    assert next(iter(robot.paths)) == f"{side}_palm"
    assert tuple(name for name, joint in robot.joints.items() if joint.moves) == JOINT_NAMES
    hands = [hand_of(anywhere(rng, joints_for(a, side)), side) for a in (OPEN, FIST, PINCH)]
    assert angle_scores.round_trip_mm(hands) < 0.2


def test_tracked_angles_of_rendered_hands_are_within_8_degrees(tracker):
    errors = angle_scores.angle_errors(tracker, scenes=6, frames=15)
    assert errors["mean"] < 8 and errors["frames"] > 80


def test_the_urdf_lies_within_5_mm_of_a_real_tracked_hand(tracker, data):
    hands = [hand for _, hand in angle_scores.raised_hand(tracker, data / "hands" / "kinect2")]
    assert len(hands) > 220 and angle_scores.round_trip_mm(hands) < 5
