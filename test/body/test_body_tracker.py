import cv2
import numpy as np
import pytest

from hand_pose_tracking import BodyTracker, Camera, InputError
from hand_pose_tracking.recordings.video import video_frames


@pytest.fixture(scope="module")
def clip(data):
    return list(video_frames(data / "bodies/signing_clips/book.mkv"))[:60]


@pytest.mark.parametrize("model", ["modeep_fast", "modeep"])
def test_a_signer_is_one_body_from_the_first_frame(clip, model):
    tracker = BodyTracker(model)
    bodies = [body for (body,) in (tracker.update(rgb, stamp) for stamp, rgb in clip[:20])]
    assert {body.id for body in bodies} == {0}
    joints = dict(zip(bodies[-1].names, bodies[-1].pixels, strict=True))
    assert joints["right_shoulder"][0] < joints["nose"][0] < joints["left_shoulder"][0]
    assert joints["nose"][1] < joints["left_shoulder"][1] < joints["left_hip"][1]
    assert bodies[-1].joints is None


def test_two_people_keep_their_ids_under_a_moving_camera(clip):
    tracker, seen = BodyTracker(), set()
    for number, (stamp, rgb) in enumerate(clip):
        pair = np.hstack([rgb[:, 100:540], rgb[:, 100:540][:, ::-1]])
        bodies = tracker.update(pair[:, number : 820 + number], stamp)
        seen.add(tuple(body.id for body in sorted(bodies, key=lambda body: body.pixels[0, 0])))
    assert seen in ({(0, 1)}, {(1, 0)})


@pytest.mark.parametrize("zoom", [0.4, 2.0])
def test_a_person_is_found_from_across_the_room_to_a_webcam_s_view(clip, zoom):
    rgb = clip[0][1]
    (usual,) = BodyTracker().update(rgb, 0)
    shift = (320, 200) - zoom * usual.pixels[0]
    view = cv2.warpAffine(
        rgb, np.column_stack([zoom * np.eye(2), shift]), (640, 480), borderMode=cv2.BORDER_REPLICATE
    )
    (body,) = BodyTracker().update(view, 0)
    assert np.abs((body.pixels[:3] - shift) / zoom - usual.pixels[:3]).max() < 20


def test_a_still_person_stays_still(clip):
    tracker, rng = BodyTracker(), np.random.default_rng(0)
    noisy = (
        (clip[0][1] + rng.normal(0, 3, clip[0][1].shape)).clip(0, 255).astype(np.uint8)
        for _ in range(30)
    )
    pixels = np.array(
        [tracker.update(rgb, number / 30)[0].pixels for number, rgb in enumerate(noisy)]
    )
    assert pixels[10:, :5].std(0).max() < 1.5


def test_a_given_torso_picks_its_person_and_depth_gives_metres(clip):
    rgb = clip[0][1]
    (alone,) = BodyTracker().update(rgb, 0)
    left, top, right, bottom = *alone.pixels[2], *alone.pixels[7]
    depth, camera = np.full((240, 640), 1500, np.uint16), Camera(300, 300, 320, 120)
    (body,) = BodyTracker().update(
        np.hstack([rgb, rgb]),
        0,
        torso=(left + 640, top, right + 640, bottom),
        depth=depth,
        camera=camera,
    )
    assert np.abs(body.pixels[:5] - (640, 0) - alone.pixels[:5]).max() < 20
    np.testing.assert_allclose(body.joints[:, 2], 1.5)


def test_frames_of_any_size_with_nobody_in_them_give_nobody():
    tracker, rng = BodyTracker(), np.random.default_rng(0)
    for number, size in enumerate([(1, 1), (3, 700), (700, 3), (480, 640), (480, 640), (33, 47)]):
        assert tracker.update(rng.integers(256, size=(*size, 3), dtype=np.uint8), number / 30) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rgb": np.zeros((48, 64), np.uint8)}, "RGB"),
        ({"torso": (5, 5, 1, 1)}, "left, top"),
        ({"depth": np.zeros((48, 64), np.uint16)}, "camera"),
        ({"depth": np.zeros((64, 64), np.uint16), "camera": Camera(50, 50, 32, 32)}, "aligned"),
    ],
)
def test_bad_input_names_its_cause(options, words):
    with pytest.raises(InputError, match=words):
        BodyTracker().update(**{"rgb": np.zeros((48, 64, 3), np.uint8), "stamp": 0} | options)
