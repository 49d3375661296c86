from itertools import islice

import numpy as np
import pytest

from hand_pose_tracking.hands.visibility import exposure
from hand_pose_tracking.synthetic.generate import CLIP_FRAMES, close_ups, negatives, whole_scenes
from hand_pose_tracking.synthetic.grasps import random_grasps, signed_distance
from hand_pose_tracking.synthetic.raster import BOX, CYLINDER, ELLIPSOID
from hand_pose_tracking.synthetic.rig import DIGITS, individual, random_rigs
from hand_pose_tracking.synthetic.sensor import KINDS, Sensor


@pytest.mark.parametrize("stream", [close_ups, whole_scenes, negatives])
def test_a_seed_decides_everything(stream):
    first, again, other = (next(stream(seed)).depth.pixels.tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_labels_lie_on_hands_of_both_sides_near_and_far():
    frames = list(islice(close_ups(0), 600))
    distances = [frame.joints[0, 9, 2] for frame in frames]
    assert np.median([exposure(frame.depth, frame.joints[0]) for frame in frames]) > 0.8
    assert min(distances) < 0.35 and max(distances) > 1.1
    assert {bool(frame.right[0]) for frame in frames} == {True, False}


def test_scenes_show_none_one_or_two_hands():
    shown = {
        sum(exposure(f.depth, hand) > 0.5 for hand in f.joints) for f in islice(whole_scenes(0), 80)
    }
    assert shown == {0, 1, 2}


def test_a_clip_moves_smoothly_on_bones_of_fixed_length():
    joints = np.array([frame.joints[0] for frame in islice(close_ups(1, moving=True), CLIP_FRAMES)])
    assert 0 < np.linalg.norm(np.diff(joints, axis=0), axis=2).mean() < 0.03
    assert np.linalg.norm(joints[:, 6] - joints[:, 5], axis=1).std() < 1e-6


@pytest.mark.parametrize("kind", [BOX, CYLINDER, ELLIPSOID])
def test_fingers_close_onto_an_object_without_entering_it(kind):
    rng = np.random.default_rng(0)
    rig = random_rigs(rng)[0]
    angles, shapes = random_grasps(rng, rig, 60, kind)
    gaps = signed_distance(kind, shapes, rig.digits(angles)[0][:, :, 3])
    assert (gaps > 0).mean() > 0.95
    assert (((gaps > 0) & (gaps < 0.014)).sum(1) >= 2).mean() > 0.8


def test_stereo_melts_a_low_step_and_keeps_a_high_one():
    for step, melted in ((0.015, True), (0.3, False)):
        exact = np.ones((20, 100), np.float32)
        exact[:, 50:] -= step
        row = Sensor(blur=0.01, melt=0.02).measure(np.random.default_rng(0), exact, 500, 1)[10]
        assert (len(np.unique(row)) > 5) == melted


def measure(sensor):
    """A row across a strip at 0.5 m, in columns 40 to 59, before a wall at 1 m."""
    exact = np.ones((40, 100), np.float32)
    exact[:, 40:60] = 0.5
    return sensor.measure(np.random.default_rng(0), exact, 250, 0.5)


def test_a_perfect_sensor_changes_nothing():
    assert measure(Sensor())[20].tolist() == [1000] * 40 + [500] * 20 + [1000] * 40


def test_each_fault_shows():
    shadow = np.flatnonzero(measure(Sensor(baseline=0.04))[20] == 0)
    assert (shadow.min(), len(shadow)) in ((60, 9), (60, 10))
    assert (measure(Sensor(fatten=0.004))[20] == 500).sum() == 24
    flying = measure(Sensor(flying=1))
    assert ((flying > 500) & (flying < 1000)).any()
    assert len(np.unique(measure(Sensor(speckle=0.002, step=0.02))[:, :30])) <= 3
    assert (measure(Sensor(holes=3)) == 0).mean() > 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_a_random_sensor_still_measures(kind):
    strip = measure(Sensor.random(np.random.default_rng(1), 0.5, kind))[:, 45:55]
    assert abs(np.median(strip) - 500) < 3 and strip.std() > 0


def test_an_individual_hand_has_other_fingers_with_its_joints_still_inside():
    rng = np.random.default_rng(0)
    rig = random_rigs(rng)[0]
    hands = [individual(rng, rig) for _ in range(20)]
    lengths = np.array([np.linalg.norm(np.diff(h.joints[DIGITS], axis=1), axis=2) for h in hands])
    assert 0.03 < np.std(lengths[:, 1].sum(1) / lengths[:, 3].sum(1)) < 0.12
    for hand in hands:
        to_skin = np.linalg.norm(hand.joints[DIGITS[:, 3], None] - hand.mesh.vertices, axis=2)
        assert to_skin.min(1).max() < 0.007
