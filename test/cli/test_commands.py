import csv
import json

import cv2
import numpy as np
import pytest
from support import follow, staged

from hand_pose_tracking.cli.main import run
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.messages import hands_of
from hand_pose_tracking.recordings.video import video_frames

LENS = ["--intrinsics", "524.8", "524.8", "319.5", "239.5"]


def command(*words):
    return run([str(word) for word in words])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(staged()):
        cv2.imwrite(str(tmp_path / f"frames/depth{number}.png"), frame.depth.pixels)
    return tmp_path / "frames"


def joints_in(path):
    if path.suffix == ".jsonl":
        return [json.loads(line)["hands"][0]["joints"] for line in path.read_text().splitlines()]
    if path.suffix == ".mcap":
        return [hands_of(message)[0].joints for _, message in Bag(path).messages(["/hands"])]
    rows = csv.DictReader(path.read_text().splitlines())
    return np.reshape([[float(row[axis]) for axis in "xyz"] for row in rows], (-1, 21, 3))


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".mcap"])
def test_track_writes_the_api_s_joints(tracker, folder, tmp_path, suffix):
    output = tmp_path / f"out{suffix}"
    assert command("track", folder, "-o", output, *LENS) == 0
    np.testing.assert_allclose(
        joints_in(output), [hands[0].joints for hands in follow(tracker, staged())], atol=2e-6
    )


def test_a_line_has_the_api_s_names(labelled_bag, tmp_path):
    command("track", labelled_bag, "-o", tmp_path / "out.jsonl")
    line = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[3])
    assert (line["stamp"], line["bodies"]) == (0.1, [])
    assert set(line["hands"][0]) == {
        "id",
        "side",
        "confidence",
        "joints",
        "joint_confidence",
        "position",
        "orientation",
        "pinch",
        "grab",
        "gesture",
        "ray",
        "body_id",
    }


def test_the_demo_writes_a_video_that_track_reads(tmp_path, capsys):
    command("demo", "--frames", 6, "-o", video := tmp_path / "demo.mp4")
    assert "6 frames, 6 with hands" in capsys.readouterr().out
    assert [rgb.shape for _, rgb in video_frames(video)] == [(480, 640, 3)] * 6
    command("track", video, "-o", tmp_path / "out.jsonl")
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 6


def test_a_person_in_a_video_is_a_body(data, tmp_path):
    command("track", data / "bodies/signing_clips/milk.mkv", "-o", tmp_path / "out.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert {tuple(body["id"] for body in line["bodies"]) for line in lines} == {(0,)}
    assert set(lines[0]["bodies"][0]) == {
        "id",
        "confidence",
        "names",
        "pixels",
        "joint_confidence",
        "joints",
    }


def test_a_failure_leaves_the_old_output_and_nothing_else(folder, tmp_path, capsys):
    (folder / "depth7.png").write_bytes((folder / "depth7.png").read_bytes()[:999])
    (tmp_path / "out.csv").write_text("old")
    assert command("track", folder, "-o", tmp_path / "out.csv", *LENS) == 2
    assert "depth7.png" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "out.csv"]


def test_an_output_never_replaces_an_input(labelled_bag, tmp_path):
    before = labelled_bag.read_bytes()
    (tmp_path / "link.mcap").symlink_to(labelled_bag)
    for source, output in [
        (labelled_bag, labelled_bag),
        (tmp_path / "link.mcap", labelled_bag),
        (labelled_bag.parent, labelled_bag),
        (labelled_bag.with_name("metadata.yaml"), labelled_bag),
    ]:
        assert command("track", source, "-o", output) == 2
    assert labelled_bag.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["track", "nowhere", "-o", "o.csv"], "does not exist"),
        (["track", "frames", "-o", "o.csv"], "--intrinsics"),
        (["track", "frames", "-o", "o.txt", *LENS], ".jsonl"),
        (["track", "frames", "-o", "o.csv", "--mode", "body", *LENS], "no colour"),
        (["track", "frames", "-o", "o.csv", "--model", "modeep", *LENS], "tracks bodies"),
        (["track", "frames", "-o", "o.csv", "--device", "cuda:9", *LENS], "absent"),
        (["track", "junk.bag", "-o", "o.csv"], "junk.bag"),
        (["track", "junk.avi", "-o", "o.csv"], "junk.avi"),
        (["evaluate", "nyuu", "frames"], "Did you mean 'nyu'"),
        (["evaluate", "nyu", "frames"], "joint_data.mat"),
        (["evaluate", "rendered_clips"], "how many frames"),
    ],
)
def test_bad_input_gets_one_line(folder, monkeypatch, capsys, words, message):
    monkeypatch.chdir(folder.parent)
    for name in ("junk.bag", "junk.avi"):
        (folder.parent / name).write_text("junk")
    assert command(*words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_implausible_units_are_pointed_out(folder, tmp_path, caplog):
    command("track", folder, "-o", tmp_path / "out.csv", "--depth-unit", 0.008, *LENS)
    assert "Implausible units" in caplog.text


def test_the_benchmark_times_every_size_and_number_of_hands(tmp_path):
    command("benchmark", "--model", "dense_rnn", "--via", "api", "--frames", 3, "-o", tmp_path)
    rows = json.loads((tmp_path / "report.json").read_text())["api"]
    assert len(rows) == 9
    assert [rows[f"dense_rnn 640x480 hands={count}"]["found"] for count in range(3)] == [0, 1, 2]


def test_the_benchmark_times_bodies_at_every_size_through_the_command(tmp_path):
    command("demo", "--frames", 4, "-o", video := tmp_path / "demo.mp4")
    words = ["--model", "modeep_fast", "--via", "api", "--via", "command", "--videos", video]
    assert command("benchmark", *words, "-o", tmp_path) == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert list(report["api"]) == list(report["command"])
    assert [row["frames"] for row in report["command"].values()] == [4] * 3
