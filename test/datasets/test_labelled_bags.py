from dataclasses import replace

import numpy as np
import pytest
from support import staged

from hand_pose_tracking import InputError
from hand_pose_tracking.cameras.extrinsics import pose_of
from hand_pose_tracking.core.geometry import affine, apply, turn
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.datasets.labelled_bag import LabelledBag
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.bag_output import mcap_writer
from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.recordings.rendered import frame_of

MESSAGES = bag_messages()


def label(joints, id_=0, side="right", frame_id="camera_optical_frame"):
    hand = replace(Hand.of(id_, 1.0, joints, np.ones(21), MEDIAPIPE, right=True), side=side)
    return "/ground_truth", MESSAGES.hands(MESSAGES.header(0, frame_id), [hand], MEDIAPIPE)


@pytest.fixture
def joints():
    return staged()[0].joints[0]


@pytest.fixture
def read(tmp_path):
    def read(*messages):
        with mcap_writer(path := tmp_path / "labels.mcap") as write:
            for topic, message in [*MESSAGES.camera(frame_of(staged()[0])).items(), *messages]:
                write(f"/{topic.lstrip('/')}", message)
        (frame,) = LabelledBag(Source("bag", str(path))).frames()
        return frame

    return read


@pytest.mark.parametrize(("side", "right"), [("Right", True), ("R", True), (" LEFT", False)])
def test_a_side_is_read_in_any_case(read, joints, side, right):
    assert read(label(joints, side=side)).right.tolist() == [right]


def test_labels_of_one_stamp_are_all_kept(read, joints):
    frame = read(label(joints), label(joints + 0.1, 1, "left"), label(joints))
    np.testing.assert_allclose(frame.joints, [joints, joints + 0.1])


def test_labels_in_another_frame_are_brought_into_the_depth_s(read, joints):
    camera = affine(turn(0, 0.7), np.array([1.0, 2, 3]))
    static = MESSAGES.transforms(
        MESSAGES.header(0, "world"), [("camera_optical_frame", *pose_of(camera))]
    )
    frame = read(label(apply(camera, joints), frame_id="world"), ("/tf_static", static))
    np.testing.assert_allclose(frame.joints[0], joints, atol=1e-6)


def test_joints_in_another_order_are_read_by_their_names(read, joints):
    topic, message = label(joints[::-1])
    message.joint_names.reverse()
    np.testing.assert_allclose(read((topic, message)).joints[0], joints)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (lambda j: [label(j, side="")], "left or right"),
        (lambda j: [label(j), label(j + 0.01)], "several labels with the stamp"),
        (lambda j: [label(j, frame_id="world")], "'world'.*tf_static"),
        (lambda j: [label(1000 * j)], "Give metres"),
    ],
)
def test_labels_that_cannot_be_trusted_are_refused(read, joints, labels, cause):
    with pytest.raises(InputError, match=cause):
        read(*labels(joints))
