"""What `track` hands to the body tracker, and writes of it."""

import csv
import json

import numpy as np
import pytest
from support import staged

from hand_pose_tracking import BodyTracker, Camera
from hand_pose_tracking.cli.main import run
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.geometry import affine
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.bag_output import write_frames
from hand_pose_tracking.recordings.video import video_frames

LENS, BESIDE = Camera(600, 600, 320, 240), affine(np.eye(3), np.array([0.03, 0, 0]))


@pytest.fixture(scope="module")
def person(data):
    return next(video_frames(data / "bodies/signing_clips/book.mkv"))[1]


def tracked(folder, frame, *words):
    write_frames(folder / "in.mcap", [frame])
    assert run(["track", *map(str, [folder / "in.mcap", "-o", folder / "out.jsonl", *words])]) == 0
    return json.loads((folder / "out.jsonl").read_text())


def before_a_wall(person, counts):
    wall = DepthImage(np.full((240, 424), counts, np.uint16), 0.001, Camera(210, 210, 212, 120))
    return Frame(0, "depth", wall, person, (0, "colour"), LENS, BESIDE)


def test_bodies_get_metres_from_unaligned_depth(person, tmp_path, caplog):
    (body,) = tracked(tmp_path, before_a_wall(person, 1400))["bodies"]
    np.testing.assert_allclose(np.array(body["joints"])[:, 2], 1.4, atol=1e-3)
    np.testing.assert_allclose(LENS.project(np.array(body["joints"])), body["pixels"], atol=0.1)
    assert "no size" not in caplog.text


def test_giants_are_put_down_to_the_depth_unit(person, tmp_path, caplog):
    tracked(tmp_path, before_a_wall(person, 4 * 1400), "--mode", "body")
    assert "no size that a person has. Check --depth-unit" in caplog.text


def test_a_turned_camera_s_bodies_are_in_its_own_pixels(person, tmp_path):
    turned = np.ascontiguousarray(np.rot90(person))
    (body,) = tracked(tmp_path, Frame(0, rgb=turned), "--rotation", 90)["bodies"]
    (upright,) = BodyTracker().update(person, 0)
    expected = upright.pixels[:, ::-1] * (1, -1) + (0, person.shape[1] - 1)
    np.testing.assert_allclose(body["pixels"][:3], expected[:3], atol=8)


def test_every_output_names_a_hand_s_body(person, tmp_path):
    """A rendered hand, and a colour camera that sees it at the person's wrist."""
    scene, (body,) = staged()[0], BodyTracker().update(person, 0)
    wrist = scene.joints[0, 0]
    seen = body.pixels[5 + np.argmax(body.joint_confidence[5:7])]
    lens = Camera(300, 300, *(seen - 300 * wrist[:2] / wrist[2]))
    hand_alone = np.where(scene.depth.pixels < 1000 * wrist[2] + 400, scene.depth.pixels, 0)
    depth = DepthImage(hand_alone, 0.001, scene.depth.camera)
    words = ["--no-color", "-o", tmp_path / "out.mcap", "--table", tmp_path / "table.csv"]
    line = tracked(tmp_path, Frame(0, "camera", depth, person, None, lens), *words)
    assert [hand["body_id"] for hand in line["hands"]] == [line["bodies"][0]["id"]] == [0]
    assert Bag(tmp_path / "out.mcap").first("/gestures").gestures[0].body_id == 0
    assert next(csv.DictReader((tmp_path / "table.csv").open()))["body_id"] == "0"
