"""Hands at work, from colour and depth together."""

import json

import cv2
import numpy as np
import pytest
from support import error_mm

from hand_pose_tracking import Camera, InputError
from hand_pose_tracking.core.geometry import affine, apply, turn
from hand_pose_tracking.evaluation.at_work import LABELLED, Clip, at_work_checks, at_work_score
from hand_pose_tracking.evaluation.real_hands import SEVEN_SCENES, frames_in
from hand_pose_tracking.evaluation.report import checks_report
from hand_pose_tracking.synthetic.sensor import TYPICAL
from hand_pose_tracking.synthetic.shading import shaded
from hand_pose_tracking.synthetic.staged import staged_scene

DEPTH, LENS = Camera(385, 385, 320, 240), Camera(615, 615, 325, 245, (-0.05, 0.06, 0, 0, -0.02))
TO_COLOUR = affine(turn(1, 0.01) @ turn(2, -0.02), np.array([0.059, 0.001, 0.002]))
WALLS = [np.full((8, 8, 3), (90, 110, 130), np.uint8)]


@pytest.fixture(scope="module")
def clips(data):
    return {name: Clip(data / "hands_at_work" / name) for name in LABELLED}


@pytest.fixture(scope="module")
def checks(shared_tracker, data):
    return at_work_checks(shared_tracker, data / "hands_at_work")


def score(tracker, clips, colours):
    found = {name: clip.tracked(tracker, colours(clip)) for name, clip in clips.items()}
    return at_work_score([each for name in clips for each in clips[name].errors(found[name])])


def test_hands_at_work_are_found_with_colour(checks):
    figures = checks["with_colour"]
    assert figures["hands"] == 232 and figures["found_with_side_percent"] >= 97
    assert figures["error_mm"] < 21
    assert figures["cube_frames"] >= 378 and figures["head_camera_hands_with_side"] >= 13
    assert figures["two_hands_results"] >= 45 and figures["robots_false_hands"] <= 1


def test_hands_at_work_are_found_from_depth_alone(checks):
    figures = checks["depth_alone"]
    assert figures["found_with_side_percent"] >= 65 and figures["error_mm"] < 27
    assert figures["robots_false_hands"] <= 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda colours: (colours[:1] * 4 + colours)[: len(colours)],
        lambda colours: [rgb // 40 for rgb in colours],
        lambda colours: [cv2.convertScaleAbs(rgb, alpha=12) for rgb in colours],
        lambda colours: [rgb if n % 3 else None for n, rgb in enumerate(colours)],
    ],
    ids=["late", "dark", "overexposed", "intermittent"],
)
def test_poor_colour_is_no_worse_than_none(tracker, clips, spoil):
    films = {name: clip for name, clip in clips.items() if clip.about["rate"]}
    alone = score(tracker, films, lambda clip: clip.colours(colour=False))
    poor = score(tracker, films, lambda clip: spoil(clip.colours()))
    assert poor["error_mm"] < alone["error_mm"] + 1.5
    assert poor["found_with_side_percent"] > alone["found_with_side_percent"] - 2


def test_a_hand_that_only_colour_shows_is_not_invented(tracker, clips, data):
    """As on a screen, or when the two streams are not of one scene."""
    rgb = clips["blocks_above"].frames[20][1]
    for depth in frames_in(data / "hands/empty_rooms"):
        tracker.reset()
        assert [tracker.update(depth, SEVEN_SCENES, n / 30, color=rgb) for n in range(3)] == [
            []
        ] * 3


def as_seen_beside(depth, camera):
    """The depth image of the camera that `TO_COLOUR` places beside a real frame's."""
    fine = cv2.resize(depth, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    rows, columns = np.nonzero(fine)
    points = camera.scaled(2, 2).unproject(
        np.column_stack([columns, rows, fine[rows, columns] / 1000])
    )
    points = apply(np.linalg.inv(TO_COLOUR), points)
    x, y = np.rint(camera.project(points)).astype(int).T
    inside = (x >= 0) & (x < depth.shape[1]) & (y >= 0) & (y < depth.shape[0])
    result = np.full(depth.shape, 65.535)
    np.minimum.at(result, (y[inside], x[inside]), points[inside, 2])
    return np.rint(1000 * result * (result < 65)).astype(np.uint16)


def test_an_unaligned_camera_gives_the_aligned_one_s_joints(tracker, clips):
    clip, gaps = clips["can"], []
    aligned = clip.tracked(tracker, clip.colours())
    tracker.reset()
    for number in range(10, 50):
        depth, rgb, camera = clip.frames[number]
        extrinsics = {"color_camera": camera, "depth_to_color": TO_COLOUR}
        (hand,) = tracker.update(
            as_seen_beside(depth, camera), camera, number / 30, color=rgb, **extrinsics
        )
        gaps.append(error_mm(apply(TO_COLOUR, hand.joints), aligned[number][0].joints))
    assert np.mean(gaps) < 3


def filmed_from(distance, seed):
    """A raised hand: its true joints, and depth and colour with one view."""
    scene, rng = staged_scene(seed, 1, 1), np.random.default_rng(seed)
    scene = scene.moved(0, affine(np.eye(3), np.array([0, 0, distance - scene.joints[0, 0, 9, 2]])))
    camera = Camera(615, 615, 320, 240)
    rgb, exact = shaded(rng, scene, 0, camera, (640, 480), distance, WALLS)
    return scene.joints[0, 0], TYPICAL.measure(rng, exact, 615, distance), camera, rgb


@pytest.mark.parametrize(("distance", "least"), [(0.6, 3), (1.8, 3), (2.5, 2)])
def test_with_colour_far_hands_are_found(tracker, distance, least):
    found = 0
    for seed in (5, 6, 7):
        truth, depth, camera, rgb = filmed_from(distance, seed)
        tracker.reset()
        hands = [tracker.update(depth, camera, n / 30, color=rgb) for n in range(30)][-1]
        found += any(hand.side == "right" and error_mm(hand.joints, truth) < 30 for hand in hands)
    assert found >= least


@pytest.mark.parametrize(("distance", "colour"), [(1.75, False), (2.8, True)])
def test_a_hand_that_is_too_far_is_named_and_not_reported(tracker, distance, colour):
    _, depth, camera, rgb = filmed_from(distance, 6)
    for n in range(30):
        assert tracker.update(depth, camera, n / 30, color=rgb if colour else None) == []
    assert "too far away" in tracker.finder.too_far
    tracker.update(0 * depth, camera, 2.4)
    assert tracker.finder.too_far is None


@pytest.mark.parametrize("name", ["can", "blocks_above", "blocks_behind"])
def test_small_things_on_a_table_are_no_far_hands(tracker, clips, name):
    for number, (depth, rgb, camera) in enumerate(clips[name].frames):
        tracker.update(depth, camera, number / clips[name].about["rate"], color=rgb)
        assert tracker.finder.too_far is None


def test_colour_of_any_resolution_gives_like_joints(tracker):
    _, depth, camera, rgb = filmed_from(0.6, 5)
    found = []
    for image in (rgb, cv2.resize(rgb, (1920, 1440))):
        tracker.reset()
        found += tracker.update(depth, camera, 0, color=image)
    assert error_mm(*(hand.joints for hand in found)) < 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"color": np.zeros((480, 640), np.uint8)}, "uint8 RGB"),
        ({"color": np.zeros((720, 1280, 3), np.uint8)}, "not aligned"),
        ({"color_camera": LENS, "depth_to_color": TO_COLOUR.T}, "transposed"),
        ({"color_camera": LENS, "depth_to_color": TO_COLOUR * (1, 1, 1, 1000)}, "millimetres"),
        ({"color_camera": (615, 615, 320, 240)}, "Camera"),
    ],
)
def test_unusable_colour_is_named(tracker, options, words):
    options = {"color": np.zeros((480, 640, 3), np.uint8)} | options
    with pytest.raises(InputError, match=words):
        tracker.update(np.zeros((480, 640), np.uint16), DEPTH, 0, **options)


def test_noise_gives_finite_results_or_none(tracker):
    rng = np.random.default_rng(0)
    for number in range(20):
        height, width = rng.integers(1, 300, 2)
        depth = rng.choice([0, np.nan, np.inf, -1, 0.05, 0.6, 0.62, 3], (height, width))
        rgb = rng.integers(256, size=(height, width, 3), dtype=np.uint8)
        hands = tracker.update(
            depth, Camera(200, 200, width / 2, height / 2), number / 5, color=rgb
        )
        assert all(np.isfinite(hand.joints).all() for hand in hands)


def test_the_at_work_figures_can_be_reported(checks, tmp_path):
    checks_report("at work", checks).write(tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())["with_colour"]["hands"] == 232
