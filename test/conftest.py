import os
from pathlib import Path

import pytest
from support import staged

from hand_pose_tracking import HandTracker
from hand_pose_tracking.recordings.rendered import write_labelled_bag
from hand_pose_tracking.ros.environment import keep_private

keep_private()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """Other people's data, which is not part of the project: see docs/evaluation.md."""
    if not os.environ.get("HAND_POSE_DATA"):
        pytest.skip("HAND_POSE_DATA does not name the folder of real data")
    return Path(os.environ["HAND_POSE_DATA"])


@pytest.fixture(scope="session")
def shared_tracker():
    return HandTracker(device="cpu")


@pytest.fixture
def tracker(shared_tracker):
    shared_tracker.reset()
    return shared_tracker


@pytest.fixture(scope="session")
def labelled_bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("bag") / "scene.mcap"
    write_labelled_bag(path, staged(20))
    return path
