"""The shipped weights on videos that they were not trained on."""

import numpy as np
import pytest

from hand_pose_tracking import BodyTracker
from hand_pose_tracking.evaluation import real_bodies
from hand_pose_tracking.recordings.video import video_frames

WRIST_AT_THE_MOUTH = (286, 225)
"""The mean of MediaPipe Pose's, which stays within 4 pixels of it."""


@pytest.fixture(scope="module")
def tracker():
    return BodyTracker(device="cpu")


def test_a_turned_back_is_one_body_with_its_sides_right(tracker, data):
    figures = real_bodies.one_by_one(tracker, data / "bodies")
    assert figures["backs_swapped_percent"] <= 2
    assert figures["frames_with_two"] == figures["backs_missed"] == 0


def test_bottles_and_a_hand_are_no_body(tracker, data):
    assert real_bodies.bottles(tracker, data / "bodies") == {"frames": 1189, "with_a_body": 0}


def test_a_wrist_that_is_out_of_view_is_not_reported(tracker, data):
    figures = real_bodies.cut_at_the_chest(tracker, data / "bodies")
    assert figures["wrists_out_of_view"] > 1000
    assert figures["reported_percent"] <= 3


def test_a_wrist_at_the_mouth_stays_there(tracker, data):
    results = real_bodies.tracked(tracker, video_frames(data / "bodies/signing_clips/eat.mkv"))
    wrists = np.array([body.pixels[6] for (body,) in results[20:30]])
    assert np.linalg.norm(wrists - WRIST_AT_THE_MOUTH, axis=1).max() < 25


def test_ids_last_through_a_crossing(tracker, data):
    figures = real_bodies.crossings(tracker, data / "bodies")
    assert figures["front_id_kept"] == figures["runs"] == 8
    assert figures["both_ids_kept"] >= 7
