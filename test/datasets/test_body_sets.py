import cv2
import numpy as np
import pytest
from layouts import POSE, write_body_set

from hand_pose_tracking import InputError
from hand_pose_tracking.datasets.bodies import people_of
from hand_pose_tracking.datasets.source import Source


@pytest.mark.parametrize(
    ("name", "nose", "motion"), [("flic", 1, 1), ("jhmdb", 0, 1), ("lsp", 0, 0), ("coco", 1, 0)]
)
def test_a_published_layout_reads_back(tmp_path, name, nose, motion):
    write_body_set(name, tmp_path)
    first, *_ = people_of(Source(name, str(tmp_path)), -3)
    np.testing.assert_allclose(first.joints[0], POSE if nose else [[np.nan] * 2, *POSE[1:]])
    assert (first.rgb.shape, first.other is not None) == ((120, 160, 3), motion)
    np.testing.assert_allclose(first.torsos()[0].neck, (80, 45))


@pytest.mark.parametrize(
    ("name", "file"),
    [("flic", "film-00000010.jpg"), ("jhmdb", "a.avi"), ("lsp", "joints.mat"), ("coco", "1.jpg")],
)
def test_a_truncated_file_is_named(tmp_path, name, file):
    write_body_set(name, tmp_path)
    (victim,) = tmp_path.rglob(file)
    victim.write_bytes(victim.read_bytes()[:150])
    with pytest.raises(InputError, match=file):
        list(people_of(Source(name, str(tmp_path)), -3))


def test_coco_in_yolo_s_layout_is_split_by_id(tmp_path):
    points = np.zeros((17, 3))
    points[[0, *range(5, 13)]] = np.column_stack([POSE / (160, 120), [0, 1, *[2] * 7]])
    for folder in ("labels/val2017", "images/val2017"):
        (tmp_path / folder).mkdir(parents=True)
    for number in (1, 2, 4):
        image = np.full((120, 160, 3), 50 * number, np.uint8)
        cv2.imwrite(str(tmp_path / f"images/val2017/{number:012}.jpg"), image)
    for number in (1, 2):
        np.savetxt(tmp_path / f"labels/val2017/{number:012}.txt", [[0] * 5 + list(points.ravel())])
    (test,), train = (people_of(Source("coco", str(tmp_path), s), -3) for s in ("test", "train"))
    assert [(image.rgb.max(), len(image.joints)) for image in train] == [(100, 1), (200, 0)]
    np.testing.assert_allclose(test.joints[0], [[np.nan] * 2, *POSE[1:]])
    assert (test.rgb.max(), test.hidden[0].nonzero()[0].tolist()) == (50, [1])


def test_a_teacher_s_labels_are_read_beside_their_video(tmp_path):
    write_body_set("jhmdb", tmp_path)
    labels = np.full((10, 9, 2), np.nan)
    labels[5] = POSE
    np.save(tmp_path / "videos/wave/a.avi.npy", labels)
    (image,) = people_of(Source("taught", str(tmp_path)), -3)
    np.testing.assert_allclose(image.joints[0], POSE)
    gaps = [np.abs(np.roll(image.other, n, 1) - image.rgb.astype(int)).mean() for n in range(6)]
    assert np.argmin(gaps) == 3
