import pytest

from hand_pose_tracking.evaluation.real_hands import real_checks


@pytest.fixture(scope="module")
def checks(shared_tracker, data):
    return real_checks(shared_tracker, data / "hands")


def test_a_raised_hand_keeps_one_id_and_one_side(checks):
    ((track, frames),) = checks["kinect2"]["tracks"].items()
    assert track.endswith("left") and frames >= 0.97 * 230
    assert checks["kinect2"]["bone_deviation_mm"] < 1.5


def test_a_hand_hardly_nearer_than_the_body_is_a_right_one(checks):
    assert checks["sr305"]["right"] >= 18


def test_empty_rooms_have_no_hand(checks):
    assert checks["empty_rooms"] == {"hands": 0}


def test_fingers_are_read(checks):
    assert checks["finger_score"]["percent"] >= 97
    assert min(checks["finger_score"]["letters"].values()) >= 80
