from dataclasses import replace

import numpy as np
import pytest
from support import staged

from hand_pose_tracking.core.colour import ColourImage
from hand_pose_tracking.core.geometry import affine
from hand_pose_tracking.core.skeleton import MEDIAPIPE, PART_COLOURS
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.recordings.drawing import BACKGROUND, overlay

RGB = np.zeros((480, 640, 3), np.uint8)


@pytest.fixture
def hand():
    return Hand.of(0, 1.0, staged()[0].joints[0], np.ones(21), MEDIAPIPE, right=True)


def drawn(hand, shift):
    depth = staged()[0].depth
    colour = ColourImage(RGB, depth.camera, affine(np.eye(3), np.array(shift)))
    pixels = np.rint(colour.project(hand.joints)).astype(int)
    return overlay(depth, [hand], RGB, [], colour=colour), pixels


def test_hands_are_drawn_where_the_colour_camera_sees_them_and_dimmed_where_in_doubt(hand):
    picture, pixels = drawn(hand, (0.05, 0, 0))
    column, row = pixels[20]
    assert picture.shape == RGB.shape
    assert tuple(picture[row, column]) == PART_COLOURS["little"][::-1]
    doubtful = drawn(replace(hand, joint_confidence=np.full(21, 0.2)), (0.05, 0, 0))[0]
    assert 0 < doubtful[row, column].max() < picture[row, column].max() / 2


@pytest.mark.parametrize("towards", [(0, 0), (0, 1), (0, -1), (1, 1), (-1, 1)])
def test_no_label_covers_the_fingers_even_at_the_image_s_edge(hand, towards):
    centre = hand.joints.mean(0)
    picture, pixels = drawn(
        hand, (*(centre[2] * np.multiply(towards, (0.5, 0.38)) - centre[:2]), 0)
    )
    plate = (picture == BACKGROUND).all(-1)
    (left, top), (right, bottom) = pixels.min(0).clip(0), pixels.max(0)
    assert plate.sum() > 500 and plate[top:bottom, left:right].sum() < 5
