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


@pytest.mark.parametrize(
    ("options", "words"), [({"rotation": 45}, "90, 180"), ({"min_confidence": 90}, "0 to 1")]
)
def test_a_bad_setting_names_its_cause(options, words):
    with pytest.raises(InputError, match=words):
        BodyTracker(**options)


def test_min_confidence_decides_who_is_reported(clip):
    (body,) = BodyTracker().update(clip[0][1], 0)
    assert BodyTracker(min_confidence=body.confidence).update(clip[0][1], 0)
    assert not BodyTracker(min_confidence=(1 + body.confidence) / 2).update(clip[0][1], 0)


def test_changing_a_result_changes_no_later_one(clip):
    tracker, undisturbed = BodyTracker(), BodyTracker()
    for stamp, rgb in clip[:4]:
        (body,), (expected,) = tracker.update(rgb, stamp), undisturbed.update(rgb, stamp)
        np.testing.assert_array_equal(body.pixels, expected.pixels)
        body.pixels[:], body.joint_confidence[:] = 0, 0
    assert tracker.estimator._tracks[0].person.joint_confidence.any()


@pytest.mark.parametrize("rotation", [90, 180, 270])
@pytest.mark.parametrize("torso", [None, (225, 215, 385, 440)])
def test_a_turned_camera_gives_the_same_joints_in_its_own_frame(clip, rotation, torso):
    def turned(points):
        """As `np.rot90` moves them."""
        size = np.array([639, 479])
        for _ in range(rotation // 90):
            points, size = np.column_stack([points[:, 1], size[0] - points[:, 0]]), size[::-1]
        return points

    upright, tracker = BodyTracker(), BodyTracker(rotation=rotation)
    box = torso and np.sort(turned(np.reshape(torso, (2, 2))), 0).ravel()
    for stamp, rgb in clip[:6]:
        (expected,) = upright.update(rgb, stamp, torso=torso)
        image = np.rot90(rgb, rotation // 90)
        camera = Camera(500, 500, image.shape[1] / 2, image.shape[0] / 2)
        depth = np.full(image.shape[:2], 2000, np.uint16)
        (body,) = tracker.update(image, stamp, torso=box, depth=depth, camera=camera)
        np.testing.assert_allclose(body.pixels[:5], turned(expected.pixels[:5]), atol=6)
        np.testing.assert_allclose(camera.project(body.joints), body.pixels, atol=1e-6)


@pytest.mark.parametrize("rate", [10, 30, 90])
@pytest.mark.parametrize(("gap", "same"), [(0.5, True), (1.0, False)])
def test_an_id_outlasts_the_same_time_at_any_rate(clip, rate, gap, same):
    tracker, rgb = BodyTracker(), cv2.resize(clip[0][1], (160, 120))
    (before,) = tracker.update(rgb, 0)
    for stamp in np.arange(1 / rate, gap, 1 / rate):
        assert tracker.update(np.full_like(rgb, 128), stamp) == []
    found = (tracker.update(rgb, gap + n / rate) for n in range(3))
    assert (next(filter(None, found))[0].id == before.id) == same
