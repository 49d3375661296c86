import cv2
import numpy as np
import pytest
from layouts import write_set

from hand_pose_tracking import InputError
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.datasets.sources import cache_of, frames_of
from hand_pose_tracking.datasets.tables import read_joints

NAMES = ["nyu", "icvl", "msra"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("split", ["train", "test"])
def test_a_published_layout_reads_back(tmp_path, name, split):
    depths, joints = write_set(name, tmp_path)
    frames = list(frames_of(Source(name, str(tmp_path), split)))
    np.testing.assert_array_equal([frame.depth.pixels for frame in frames], depths)
    np.testing.assert_allclose([frame.joints[0] for frame in frames], joints, atol=1e-5)
    assert all(frame.right[0] for frame in frames)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("harm", ["missing", "truncated", "other"])
def test_a_bad_image_is_named(tmp_path, name, harm):
    write_set(name, tmp_path)
    folder, pattern = {
        "nyu": ("train", "*.png"),
        "icvl": ("Training", "*.png"),
        "msra": ("P1", "*.bin"),
    }[name]
    victim = sorted((tmp_path / folder).rglob(pattern))[3]
    if harm == "missing":
        victim.unlink()
    else:
        other = cv2.imencode(".png", np.zeros((9, 9), np.uint8))[1].tobytes()
        victim.write_bytes(victim.read_bytes()[:200] if harm == "truncated" else other)
    with pytest.raises(InputError, match=victim.name):
        cache_of(Source(name, str(tmp_path)), close=True)


@pytest.mark.parametrize(
    ("scale", "shift", "words"),
    [(0.001, 0, "joint.txt is mislabelled"), (1, 150, "do not lie on the hands")],
)
def test_wrong_labels_are_noticed(tmp_path, scale, shift, words):
    write_set("msra", tmp_path)
    path = tmp_path / "P1/1/joint.txt"
    np.savetxt(path, np.loadtxt(path, skiprows=1) * scale + shift)
    with pytest.raises(InputError, match=words):
        cache_of(Source("msra", str(tmp_path)), close=True)


def test_changed_files_are_read_again(tmp_path):
    write_set("msra", tmp_path)
    before, path = cache_of(Source("msra", str(tmp_path))), tmp_path / "P1/1/joint.txt"
    np.savetxt(path, np.loadtxt(path, skiprows=1)[:5])
    assert (len(before), len(cache_of(Source("msra", str(tmp_path))))) == (8, 5)


def test_a_bag_s_truth_comes_with_its_frames(labelled_bag):
    cache = cache_of(Source("bag", str(labelled_bag)), close=True)
    assert len(cache) == 20 and len(set(cache.clips)) == 1 and cache.right[:, 0].all()


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n4 5 6\n",
        "\ufeff1,2,3\r\n\r\n4,5,6",
        "# u v d\na.png 1 2 3\nb.png\t4\t5\t6",
        "2\n1;2;3\n4;5;6",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.txt").write_bytes(text.encode())
    assert read_joints(tmp_path / "t.txt", 1)[1].ravel().tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 2 3\n4 5", "line 2"),
        ("1,5 2,5 3,5", "decimal commas"),
        ("3\n1 2 3", "cut off"),
        ("u v d", "line 1"),
        ("#N/A,2,3\n4,5,6", "#N/A"),
    ],
)
def test_a_bad_table_names_its_line(tmp_path, text, words):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match=words):
        read_joints(tmp_path / "t.txt", 1)
