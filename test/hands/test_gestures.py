import numpy as np
import pytest
from mechanisms import FIST, OPEN, PINCH, angles_for, anywhere, hand_of, joints_for
from support import follow, staged

from hand_pose_tracking.core.geometry import axes_along, turn
from hand_pose_tracking.evaluation.angle_scores import sign_scores
from hand_pose_tracking.hands import gestures
from hand_pose_tracking.hands.gestures import GestureHistory

POINTING = angles_for("|...", "across")
SHAPES = [
    ("fist", FIST),
    ("fist", angles_for("....", "beside")),
    ("open_palm", OPEN),
    ("open_palm", angles_for("||||", "beside", spread=0)),
    ("pointing", POINTING),
    ("pointing", angles_for("|...", "out")),
    ("victory", angles_for("||..", "across", spread=(12, -10, 0, 0))),
    ("love", angles_for("|..|", "out")),
    ("ok", PINCH),
    ("none", angles_for("||..", "across", spread=(-3, 3, 0, 0))),
    ("none", angles_for("|..|", "across")),
    ("none", angles_for("|||.", "across")),
    ("none", angles_for("||||", "across")),
    ("none", angles_for("...|", "out")),
    ("none", angles_for("o...", "pinching")),
]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("gesture", "angles"), SHAPES)
def test_a_gesture_is_told_at_any_size_and_in_any_orientation(gesture, angles, side):
    rng = np.random.default_rng(0)
    for size in np.linspace(0.7, 1.2, 8):
        assert hand_of(anywhere(rng, joints_for(angles, side, size)), side).gesture == gesture


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("gesture", "roll"), [("thumb_down", 0), ("thumb_up", 3), ("none", 1.6)])
def test_a_thumb_is_up_or_down_by_the_image(gesture, roll, side):
    joints = joints_for(angles_for("....", "out"), side)
    downwards = joints @ axes_along(joints[4] - joints[2], np.array([0.0, 0, 1]))
    for facing in range(6):
        assert hand_of(downwards @ (turn(2, roll) @ turn(1, facing)).T, side).gesture == gesture


def test_only_pointing_has_a_ray_and_it_leaves_the_fingertip():
    joints = joints_for(POINTING) @ turn(0, np.pi / 2).T + (0.1, 0, 0.6)
    origin, direction = hand_of(joints).ray
    assert (origin == joints[8]).all() and np.linalg.norm(direction) == pytest.approx(1)
    assert direction[2] > 0.95 and hand_of(joints_for(OPEN)).ray is None


def steadied(poses, rate=30):
    history = GestureHistory()
    return [history.add(hand_of(joints_for(pose)), n / rate) for n, pose in enumerate(poses)]


def test_a_glitch_is_no_gesture():
    hands = steadied([OPEN] * 5 + [FIST] * 2 + [OPEN, POINTING] * 4)
    assert {hand.gesture for hand in hands} == {"open_palm"}


@pytest.mark.parametrize("rate", [15, 30, 90])
def test_a_new_gesture_is_reported_after_a_tenth_of_a_second_at_any_rate(rate):
    names = [hand.gesture for hand in steadied([OPEN] * rate + [FIST] * rate, rate)]
    assert 0.09 <= names.index("fist") / rate - 1 < 0.14
    assert steadied([OPEN] * rate + [FIST] * rate, rate)[-1].gesture == "fist"


def test_a_hand_on_the_edge_of_a_gesture_does_not_flicker():
    blends = [OPEN + share * (FIST - OPEN) for share in np.linspace(0, 1, 200)]
    edge = next(n for n, pose in enumerate(blends) if hand_of(joints_for(pose)).gesture == "fist")
    hands = steadied(([blends[edge + 1]] * 6 + [blends[edge - 2]] * 20) * 3)
    assert {hand.gesture for hand in hands} == {"fist"}


def test_the_tracker_steadies_gestures_and_works_none_out_unasked(tracker, monkeypatch):
    asked = []
    monkeypatch.setattr(gestures, "margins", lambda joints: asked.append(joints) or {})
    (hand,) = follow(tracker, staged())[-1]
    assert not asked and "angles" not in vars(hand)
    assert hand.gesture == "none" and len(asked) > 3


@pytest.mark.parametrize(
    ("angles", "pinch", "grab"),
    [
        (OPEN, 0, 0),
        (FIST, 0, 1),
        (PINCH, 1, 0),
        (angles_for("o...", "pinching"), 1, 0),
        (angles_for("|...", "out"), 0, 0),
    ],
)
def test_grab_is_a_fist_and_pinch_is_a_pinch(angles, pinch, grab):
    hand = hand_of(joints_for(angles))
    assert (hand.pinch, hand.grab) == pytest.approx((pinch, grab), abs=0.05)


def test_a_fist_whose_thumb_lies_on_the_index_tip_is_no_pinch():
    joints = joints_for(FIST)
    joints[4] = joints[8] + (0, 0, -0.012)
    assert (hand_of(joints).pinch, hand_of(joints).grab) == (0, 1)


@pytest.fixture(scope="module")
def signs(shared_tracker, data):
    return sign_scores(shared_tracker, data / "hands" / "fingerspelling")


def test_real_signs_give_their_gestures(signs):
    assert signs["gestures_right"] >= 97, signs["letters"]


def test_real_fists_grab_and_pointing_does_not(signs):
    assert signs["fists_that_grab"] >= 95 and signs["pointers_that_grab"] <= 5
    assert signs["fists_that_pinch"] <= 5 and signs["rings_that_pinch"] >= 90
