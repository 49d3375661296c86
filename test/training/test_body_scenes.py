import cv2
import numpy as np
import pytest
import torch
from layouts import POSE, write_body_set

from hand_pose_tracking.body.crop import Torso, planes, spot
from hand_pose_tracking.body.motion import MotionSettings
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.training.body_pictures import Picture, pack, pictures_of
from hand_pose_tracking.training.modeep_fast import FastTask
from hand_pose_tracking.training.recipe import read_recipe


def task_of(picture, folder, *changes):
    pack([picture], path := folder / "one.npz", 101)
    data = f"{{name: coco, path: {path}}}"
    plain = [f"data={data}", f"validation={data}", "task.also=[]", "task.blazepose=null"]
    task = FastTask(read_recipe("modeep_fast", [*plain, *changes]))
    task.prepare(torch.device("cpu"))
    return task


def test_a_plain_scene_is_the_crop_that_the_tracker_takes(tmp_path):
    rgb = cv2.resize(
        np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype="u1"), (160, 120)
    )
    task = task_of(Picture(rgb, None, POSE[None], complete=False), tmp_path)
    drawn = task.batch(np.random.default_rng(0), 1, validation=True)["planes"][0].numpy()
    transform, still = Torso.of_joints(POSE).to_crop(192), np.zeros((2, 2, 1), np.float32)
    assert np.abs(drawn - planes(rgb, still, transform, (192, 192), focus=spot(192))).mean() < 0.01


def test_labels_follow_their_pixels_through_mirrors_overlaps_and_cuts(tmp_path):
    rgb = np.zeros((120, 160, 3), np.uint8)
    for wrist in POSE[5:7]:
        cv2.circle(rgb, wrist.astype(int), 7, (255, 255, 255), -1)
    task = task_of(Picture(rgb, None, POSE[None], complete=False), tmp_path)
    batch = task.batch(np.random.default_rng(0), 64, validation=False)
    x, y = ((batch["joints"][:, 5:7] + 0.5) * 8).long().clamp(0, 191).unbind(2)
    bright = batch["planes"][torch.arange(64)[:, None], 1, y, x] > 0.2
    shown = batch["shown"][:, 5:7] > 0
    assert 50 < shown.sum() < 115
    assert bright[shown].float().mean() > 0.9 > 0.3 > bright[~shown].float().mean()
    # The person faces the camera, and so does their mirror image.
    assert (batch["joints"][:, 1, 0] > batch["joints"][:, 2, 0]).float().mean() > 0.95


def test_packed_pictures_read_back(tmp_path):
    write_body_set("jhmdb", tmp_path)
    pictures = pictures_of(Source("jhmdb", str(tmp_path)), MotionSettings())
    pack(pictures, tmp_path / "set.npz", 90)
    again = pictures_of(Source("jhmdb", str(tmp_path / "set.npz")), MotionSettings())
    for before, after in zip(pictures, again, strict=True):
        np.testing.assert_allclose(after.joints, before.joints, atol=0.1)
        assert np.abs(after.rgb - before.rgb.astype(int)).mean() < 5
        # The clip pans by three pixels between the two frames.
        assert np.median(after.motion) == pytest.approx(127, abs=12)
