import csv
import json
import resource
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from mcap.reader import SeekingReader
from support import follow, staged

from hand_pose_tracking import Camera, HandTracker, Retargeter
from hand_pose_tracking.cli.main import run
from hand_pose_tracking.core.frame import Frame
from hand_pose_tracking.core.geometry import affine, turn
from hand_pose_tracking.core.images import DepthImage, read_colour, read_image
from hand_pose_tracking.inference.weights import open_weights, shipped
from hand_pose_tracking.recordings.bag import Bag
from hand_pose_tracking.recordings.bag_output import write_frames
from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.recordings.results import track
from hand_pose_tracking.recordings.summary import Summary
from hand_pose_tracking.recordings.video import video_frames

URDF = shipped("config") / "left_hand.urdf"


def command(*words):
    return run([str(word) for word in words])


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def outputs(labelled_bag, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    files = [word for end in ("jsonl", "mcap", "mp4") for word in ("-o", folder / f"out.{end}")]
    assert command("track", labelled_bag, *files, "--table", folder / "t.csv", "--urdf", URDF) == 0
    return folder


def test_the_table_has_the_api_s_state_of_each_hand(tracker, outputs, labelled_bag):
    rows, robot = list(csv.DictReader((outputs / "t.csv").open())), Retargeter(URDF)
    for number, (row, (hand,)) in enumerate(zip(rows, follow(tracker, staged(20)), strict=True)):
        joints = robot.update(hand.joints, number / 30, hand.side)
        texts = [row.pop(name) for name in ("source", "frame_id", "side", "gesture", "body_id")]
        assert texts == [str(labelled_bag), "camera_optical_frame", hand.side, hand.gesture, ""]
        pose = zip(
            ["x", "y", "z", "qx", "qy", "qz", "qw"],
            [*hand.position, *hand.orientation],
            strict=True,
        )
        assert {name: float(value) for name, value in row.items()} == pytest.approx(
            {"frame": number, "stamp": number / 30, "id": hand.id, "confidence": hand.confidence}
            | {"pinch": hand.pinch, "grab": hand.grab, **dict(pose), **hand.angles}
            | {"fingertip_gap": np.linalg.norm(hand.joints[4] - hand.joints[8])}
            | {f"robot_{name}": value for name, value in joints.items()},
            abs=1e-4,
        )


def test_the_bag_has_palm_frames_joint_states_gestures_and_its_record(outputs):
    bag, hand = Bag(outputs / "out.mcap"), lines_of(outputs / "out.jsonl")[0]["hands"][0]
    own = f"/{hand['side']}_hand"
    topics = ["/hands", "/gestures", "/tf", f"{own}/joint_states", f"{own}/robot_joint_states"]
    assert {name: topic.count for name, topic in bag.topics.items()} == dict.fromkeys(topics, 20)
    (palm,) = bag.first("/tf").transforms
    assert palm.child_frame_id == f"{hand['side']}_palm"
    assert palm.transform.translation.z == pytest.approx(hand["position"][2], abs=1e-6)
    state = bag.first(topics[-1])
    assert dict(zip(state.name, state.position, strict=True)) == hand["robot"]
    assert bag.first("/gestures").gestures[0].gesture == hand["gesture"]
    with (outputs / "out.mcap").open("rb") as file:
        made, calibration = (record.metadata for record in SeekingReader(file).iter_metadata())
    for name, model in (("model", "dense_rnn"), ("keypoints", "hand_keypoints")):
        assert json.loads(made["hands"])[f"{name}_sha256"] == open_weights(model).digest()
    assert json.loads(calibration["depth"])["fx"] == staged(20)[0].depth.camera.fx


def test_the_video_has_the_robot_beside_the_frame(outputs):
    pictures = [rgb for _, rgb in video_frames(outputs / "out.mp4")]
    assert [rgb.shape for rgb in pictures] == [(480, 880, 3)] * 20
    assert (np.ptp(pictures[5][:, 640:], axis=-1) > 100).sum() > 1000  # its coloured fingers


def test_names_stay_text_in_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_frames(tmp_path / "=1+1.mcap", [replace(frame_of(f), frame_id="@x") for f in staged()])
    command("track", "=1+1.mcap", "--table", "t.csv")
    row = next(csv.DictReader((tmp_path / "t.csv").open()))
    assert (row["source"], row["frame_id"]) == ("'=1+1.mcap", "'@x")


@pytest.mark.parametrize("suffix", [".mp4", ".mcap", ".csv", ".jsonl"])
def test_a_full_disk_fails_and_keeps_the_old_file(labelled_bag, tmp_path, suffix):
    (output := tmp_path / f"out{suffix}").write_text("old")
    done = subprocess.run(
        [sys.executable, "-m", "hand_pose_tracking.cli.main", "track", labelled_bag, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and output.name in done.stderr.splitlines()[-1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_recorded_images_are_never_replaced(labelled_bag, tmp_path, capsys):
    shutil.copy(labelled_bag, tmp_path / "day2.mcap")
    (tmp_path / "cut.mcap").write_bytes(labelled_bag.read_bytes()[:99_999])
    clip = cv2.VideoWriter(
        str(tmp_path / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (64, 48)
    )
    clip.write(np.zeros((48, 64, 3), np.uint8))
    clip.release()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        assert command("track", labelled_bag, "-o", path) == 2
        assert command("demo", "--frames", 1, "-o", path) == 2
    assert command("demo", "--frames", 1, "--bag", tmp_path / "day2.mcap") == 2
    assert capsys.readouterr().err.count("may hold a camera's recording") == 7
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["out.mcap", "out.mp4"])
def test_earlier_results_are_replaced(outputs, tmp_path, name):
    shutil.copy(outputs / name, tmp_path)
    assert command("demo", "--frames", 1, "-o", tmp_path / name) == 0
    assert (tmp_path / name).stat().st_size < (outputs / name).stat().st_size


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("track BAG -o a.csv --model dense_rnn --model paper_cnn", "both track hands"),
        ("track BAG -o a.csv --table a.csv", "same file"),
        ("track BAG -o a.csv --depth-unit 1 --depth-unit 2", "--depth-unit is given twice"),
        ("demo --model dense_rnn --model paper_cnn", "--model is given twice"),
        ("experiment stages bag BAG --model a --model b", "--model is given twice"),
        ("experiment motion jhmdb BAG --model a --model b", "--model is given twice"),
        ("demo --bag a.mcap -o a.csv", "Leave out -o"),
        ("evaluate bag BAG -o a -o b", "-o is given twice"),
        ("track BAG -o a.csv --detector nonesuch", "nonesuch"),
        ("track BAG -o a.csv --locator nonesuch", "nonesuch"),
        ("track BAG -o a.csv --color-detector nonesuch", "nonesuch"),
        ("track BAG -o a.csv --keypoints nonesuch", "nonesuch"),
        ("track BAG", "Give a file to write"),
    ],
)
def test_no_option_is_silently_dropped(labelled_bag, tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert command(*(labelled_bag if word == "BAG" else word for word in words.split())) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--min-confidence", "--min-presence"])
def test_thresholds_reach_the_tracker(tmp_path, capsys, option):
    command("demo", "--frames", 2, option, 1, "-o", tmp_path / "out.csv")
    assert "2 frames, 0 with hands" in capsys.readouterr().out


@pytest.mark.parametrize("counts_a_millimetre", [4, 10])
def test_finer_depth_counts_are_pointed_out(tmp_path, caplog, counts_a_millimetre):
    frames = [frame_of(frame) for frame in staged()]
    for number, frame in enumerate(frames):
        counts = frame.depth.pixels.astype(int) * counts_a_millimetre
        pixels = np.where(counts < 2**16, counts, 0).astype(np.uint16)
        frames[number] = replace(frame, depth=replace(frame.depth, pixels=pixels))
    write_frames(tmp_path / "fine.mcap", frames)
    command("track", tmp_path / "fine.mcap", "-o", tmp_path / "out.csv")
    hinted = float(caplog.text.split("--depth-unit ")[1].split()[0])
    assert hinted == pytest.approx(0.001 / counts_a_millimetre, rel=0.26)


@pytest.mark.parametrize("with_colour", [True, False])
@pytest.mark.parametrize("form", ["folder", "unaligned bag"])
def test_track_gives_the_api_s_hands_from_depth_and_colour(data, tmp_path, form, with_colour):
    camera, source, beside = Camera(621.797, 621.403, 302.414, 236.884), tmp_path / "can", {}
    shutil.copytree(
        data / "hands_at_work/can",
        source,
        ignore=shutil.ignore_patterns("00[0134567]?.*"),
        copy_function=shutil.copyfile,
    )
    depths = [read_image(path) for path in sorted(source.glob("depth/*"))]
    colours = [read_colour(path) for path in sorted(source.glob("color/*"))]
    words = ["--intrinsics", camera.fx, camera.fy, camera.cx, camera.cy]
    if form == "unaligned bag":
        extrinsics, source, words = affine(turn(1, 0.03), np.zeros(3)), tmp_path / "can.mcap", []
        warp = camera.matrix @ extrinsics[:3, :3] @ camera.rays
        colours = [cv2.warpPerspective(rgb, warp, (640, 480)) for rgb in colours]
        beside = {"color_camera": camera, "depth_to_color": extrinsics}
        images = [DepthImage(depth, 0.001, camera) for depth in depths]
        stamps = [round(n / 30 * 1e9) for n in range(len(depths))]
        write_frames(
            source,
            [
                Frame(stamp, "depth", depth, rgb, (stamp, "colour"), camera, extrinsics)
                for stamp, depth, rgb in zip(stamps, images, colours, strict=True)
            ],
        )
    words += ["--mode", "hands"] + ([] if with_colour else ["--no-color"])
    assert command("track", source, "-o", tmp_path / "out.jsonl", *words) == 0
    tracker, found = HandTracker(), 0
    for number, line in enumerate(lines_of(tmp_path / "out.jsonl")):
        colour = {"color": colours[number], **beside} if with_colour else {}
        hands = tracker.update(depths[number], camera, number / 30, **colour)
        written, found = [hand["joints"] for hand in line["hands"]], found + len(hands)
        np.testing.assert_allclose(written, [hand.joints for hand in hands], atol=1e-4)
    assert found


def test_the_video_is_drawn_on_colour_for_as_long_as_that_comes(tmp_path):
    green = np.full((480, 640, 3), (0, 120, 0), np.uint8)
    frames = [frame_of(frame) for frame in staged(20)]
    frames[:6:2] = [replace(frame, rgb=green) for frame in frames[:6:2]]
    write_frames(tmp_path / "in.mcap", frames)
    command("track", tmp_path / "in.mcap", "--mode", "hands", "-o", tmp_path / "out.mp4")
    on_colour = [np.ptp(rgb[-9, -9]) > 100 for _, rgb in video_frames(tmp_path / "out.mp4")]
    assert on_colour[:12] == [True] * 12 and on_colour[14:] == [False] * 6


def test_colour_that_cannot_be_related_to_depth_is_pointed_out(tmp_path, caplog):
    rgb = np.zeros((480, 640, 3), np.uint8)
    frame = replace(frame_of(staged()[0]), rgb=rgb, colour_header=(0, "elsewhere"))
    write_frames(tmp_path / "in.mcap", [frame])
    command("track", tmp_path / "in.mcap", "--mode", "hands", "-o", tmp_path / "out.csv")
    assert "not used together" in caplog.text and "/tf_static" in caplog.text


def test_the_finder_s_word_on_range_is_passed_on(tracker):
    def results():
        for number, result in enumerate(track(map(frame_of, staged()), tracker, None)):
            tracker.finder.too_far = "A hand is too far." if number in (3, 4) else None
            yield result

    summary = Summary(tracker, expects_colour=False)
    list(summary.watch(results()))
    assert list(summary.remarks()) == ["In 2 frames: A hand is too far."]
