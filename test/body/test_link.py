from types import SimpleNamespace

import numpy as np

from hand_pose_tracking import Body, Camera
from hand_pose_tracking.body.link import link_hands
from hand_pose_tracking.core.skeleton import MEDIAPIPE, UPPER_BODY

LENS = Camera(500, 500, 320, 240)
POSE = np.column_stack(
    [
        [0, 0.2, -0.2, 0.3, -0.3, 0.35, -0.35, 0.1, -0.1],
        [-0.5, -0.3, -0.3, 0, 0, -0.25, -0.25, 0.2, 0.2],
    ]
)


def body(number, x, z=1.5, lost=(), metres=True):
    joints = np.column_stack([POSE + np.array([x, 0]), np.full(9, z)])
    confidence = np.where(np.isin(range(9), lost), 0.1, 0.9)
    pixels = LENS.project(joints)
    return Body(number, 1.0, UPPER_BODY.joints, pixels, confidence, joints if metres else None)


def hand(number, side, x, y=-0.25, z=1.4):
    joints = np.tile([x, y, z], (21, 1))
    return SimpleNamespace(id=number, side=side, joints=joints, skeleton=MEDIAPIPE)


def test_each_hand_goes_to_its_own_arm_though_two_people_s_hands_meet():
    bodies = [body(4, -0.36, metres=False), body(9, 0.36, metres=False)]
    hands = [hand(0, "right", -0.01), hand(1, "left", 0.01), hand(2, "left", 0.68)]
    assert link_hands(hands, bodies, LENS) == {0: 9, 1: 4, 2: 9}


def test_an_arm_has_one_hand_and_a_stranger_s_hand_no_body():
    hands = [hand(0, "left", 0.4), hand(1, "left", 0.33), hand(2, "right", 0, 0.1)]
    assert link_hands(hands, [body(7, 0)], LENS) == {1: 7}
    assert link_hands(hands, [], LENS) == link_hands([], [body(7, 0)], LENS) == {}


def test_a_hand_far_in_front_of_a_wrist_is_not_its():
    assert link_hands([hand(0, "left", 0.1, -0.07, 0.8)], [body(0, 0, z=2.8)], LENS) == {}


def test_the_elbow_stands_in_for_a_lost_wrist_but_a_lost_arm_takes_no_hand():
    raised = [hand(0, "left", 0.5, -0.2)]
    assert link_hands(raised, [body(3, 0, lost=[5])], LENS) == {0: 3}
    assert link_hands(raised, [body(3, 0, lost=[3, 5])], LENS) == {}


def test_hands_are_taken_into_the_colour_camera_s_frame():
    shifted, hands = np.eye(4), [hand(0, "left", 0.0)]
    shifted[0, 3] = 0.33
    assert link_hands(hands, [body(1, 0)], LENS) == {}
    assert link_hands(hands, [body(1, 0)], LENS, shifted) == {0: 1}
