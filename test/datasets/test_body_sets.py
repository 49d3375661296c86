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
