import cv2
import numpy as np
import pytest

from hand_pose_tracking.body.crop import Torso, moved, planes
from hand_pose_tracking.body.motion import CHANNELS, MotionMeter, MotionSettings, motion_feature

TEXTURE = cv2.resize(
    np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8), (480, 320)
)


def panned(pixels):
    return np.ascontiguousarray(TEXTURE[:240, pixels : pixels + 320])


@pytest.mark.parametrize("offset", [-1, -3])
def test_flow_points_to_where_things_were(offset):
    meter = MotionMeter(MotionSettings("flow", offset))
    flows = [meter.update(panned(2 * frame), frame / 30) for frame in range(5)]
    assert not flows[0].any()
    np.testing.assert_allclose(np.median(flows[-1], (0, 1)), (-2 * offset, 0), atol=0.3)


def test_compensation_leaves_only_what_moved_by_itself():
    now, before = panned(6), panned(0)
    now[80:160, 100:180] = before[80:160, 100:180] = TEXTURE[240:, :80]
    flow = MotionMeter(MotionSettings("flow", compensate=True)).between(now, before)
    assert np.abs(flow[:50, 30:-30]).mean() < 0.4
    assert np.median(flow[100:140, 120:160, 0]) == pytest.approx(-6, abs=1)


@pytest.mark.parametrize("feature", CHANNELS)
def test_each_feature_has_its_channels_and_sees_motion(feature):
    meter = MotionMeter(MotionSettings(feature))
    still, moving = (
        motion_feature(feature, panned(0), meter.between(panned(0), other))
        for other in (None, panned(5))
    )
    assert still.shape == moving.shape == (240, 320, CHANNELS[feature])
    assert (np.abs(moving - still).sum() > 0) == (feature != "none")


def test_a_stream_that_loops_starts_without_motion():
    meter = MotionMeter(MotionSettings())
    meter.update(panned(0), 5.0)
    assert not meter.update(panned(9), 0.0).any()


@pytest.mark.parametrize("size", [30, 170])
def test_colour_and_flow_turn_and_scale_with_the_crop(size):
    rgb, torso = np.zeros((480, 640, 3), np.uint8), Torso(np.array([300.0, 200]), size)
    cv2.circle(rgb, (310, 220), size // 6, (255, 255, 255), -1)
    transform = torso.to_crop(128, 0.4, mirror=True)
    result = planes(
        rgb, np.full((240, 320, 2), (1, 0), np.float32), transform, (128, 128), focus=None
    )
    np.testing.assert_allclose(
        np.argwhere(result[0] > 0.5).mean(0)[::-1], moved(transform, np.array([310, 220])), atol=0.4
    )
    np.testing.assert_allclose(result[3:5, 50, 64], 2 * transform[:, 0], atol=1e-3)
