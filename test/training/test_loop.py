import json
import logging
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import fields, replace
from importlib import import_module
from itertools import islice

import cv2
import numpy as np
import pytest
import torch
from layouts import write_body_set, write_set
from safetensors.torch import load_file
from support import follow, staged
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.inference.weights import open_weights, shipped
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.recordings.rendered import write_labelled_bag
from hand_pose_tracking.synthetic.pictures import pictures
from hand_pose_tracking.training.batches import batches
from hand_pose_tracking.training.loop import train
from hand_pose_tracking.training.optimizers import learning_rate
from hand_pose_tracking.training.recipe import read_recipe
from hand_pose_tracking.training.start import start_from
from hand_pose_tracking.training.tasks import TASKS, task_for

SMALL = [
    "data.frames=32",
    "validation.frames=16",
    "task.negatives.frames=8",
    "batch=8",
    "reuse=3",
    "int8=false",
]
COMMAND = ["-m", "hand_pose_tracking.cli.main", "train", "dense_cnn", *SMALL]


def test_a_run_killed_and_resumed_ends_as_one_left_alone(tmp_path):
    def command(folder):
        return [
            sys.executable,
            *COMMAND,
            "steps=24",
            "checkpoint_steps=5",
            "--device=cpu",
            "-o",
            tmp_path / folder,
        ]

    subprocess.run(command("alone"), check=True)
    with subprocess.Popen(command("killed")) as victim:
        while not (tmp_path / "killed/checkpoint.safetensors").exists() and victim.poll() is None:
            time.sleep(0.01)
        victim.kill()
    assert victim.returncode == -signal.SIGKILL
    subprocess.run(command("killed"), check=True)
    for name in ("checkpoint", "dense_cnn"):
        alone, resumed = (
            load_file(tmp_path / run / f"{name}.safetensors") for run in ("alone", "killed")
        )
        torch.testing.assert_close(resumed, alone, atol=0, rtol=0)
    board = EventAccumulator(str(tmp_path / "alone")).Reload()
    assert [event.step for event in board.Scalars("validation/mm")] == [5, 10, 15, 20, 24]


def test_two_processes_under_torchrun_share_one_run(tmp_path):
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
    ]
    subprocess.run(
        [*launcher, *COMMAND, "steps=3", "--device=cpu", "-o", tmp_path],
        check=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        timeout=300,
    )
    assert open_weights(tmp_path / "dense_cnn.safetensors").recipe["steps_done"] == 3
    assert len(list(tmp_path.glob("events.*"))) == 1


def test_workers_change_no_batch():
    def first(workers):
        recipe = read_recipe(
            "dense_cnn", ["validation=null", "batch=6", "reuse=2", f"workers={workers}"]
        )
        return list(islice(batches(task_for(recipe), recipe, 0, 0, 1, torch.device("cpu")), 5))

    torch.testing.assert_close(first(0), first(2), atol=0, rtol=0)


@pytest.fixture
def own_bag(tmp_path):
    write_labelled_bag(tmp_path / "own.mcap", staged(48))
    return ["data.name=bag", f"data.path={tmp_path / 'own.mcap'}", "batch=4", "int8=false"]


def test_fine_tuning_says_what_it_gained_on_held_out_frames(tmp_path, own_bag, caplog):
    caplog.set_level(logging.INFO)
    path = train(read_recipe("fine_tune", [*own_bag, "steps=60"]), tmp_path / "run")
    before, after = map(
        float, re.search(r"([\d.]+) mm before, ([\d.]+) mm after", caplog.text).groups()
    )
    assert after < before and all(follow(HandTracker(path), staged()))


def test_weights_worse_than_their_start_are_not_written(tmp_path, own_bag):
    with pytest.raises(InputError, match="dense_rnn is better"):
        train(read_recipe("fine_tune", [*own_bag, "steps=4", "learning_rate=2"]), tmp_path / "run")
    assert not list((tmp_path / "run").glob("dense_rnn.*"))


def test_a_run_does_not_go_on_after_its_data_has_changed(tmp_path, own_bag):
    recipe = read_recipe("fine_tune", [*own_bag, "init=null", "steps=1"])
    train(recipe, tmp_path / "run")
    (tmp_path / "own.mcap").unlink()
    write_labelled_bag(tmp_path / "own.mcap", staged(20))
    with pytest.raises(InputError, match="have changed"):
        train(recipe, tmp_path / "run")


def test_a_cascade_s_subspace_is_of_the_new_joint_order(tmp_path):
    write_set("msra", tmp_path)
    changes = ["network=cascade_rnn", "data.name=msra", f"data.path={tmp_path}"]
    task = task_for(read_recipe("fine_tune", changes))
    assert not start_from(task, "cascade_rnn")
    task.prepare(torch.device("cpu"))
    poses = task.batch(np.random.default_rng(0), 8, validation=False)["poses"]
    assert (task.network.subspace.mean - poses.mean((0, 1))).norm(dim=1).mean() < 0.15


def test_a_damaged_cache_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    recipe = read_recipe("paper_cnn", ["data.frames=4", "validation=null"])
    task_for(recipe)
    next(tmp_path.rglob("depth.uint16")).write_bytes(b"cut")
    with pytest.raises(InputError, match="safe to delete"):
        task_for(recipe)


def test_a_time_budget_ends_a_run_that_only_its_own_recipe_takes_up(tmp_path):
    recipe = read_recipe(
        "hand_detector", ["data.frames=8", "validation=null", "batch=2", "minutes=1e-9"]
    )
    assert open_weights(train(recipe, tmp_path)).recipe["steps_done"] == 1
    with pytest.raises(InputError, match="another seed"):
        train(replace(recipe, seed=9), tmp_path)


@pytest.mark.parametrize(
    ("network", "name", "joints"),
    [("dense_rnn", "nyu", 14), ("detection_rnn", "icvl", 16), ("cascade_rnn", "msra", 21)],
)
def test_shipped_weights_fine_tune_to_any_skeleton(tmp_path, network, name, joints):
    write_set(name, tmp_path / "data")
    changes = [
        f"network={network}",
        f"init={network}",
        f"data.name={name}",
        f"data.path={tmp_path / 'data'}",
    ]
    tracker = HandTracker(
        train(read_recipe("fine_tune", [*changes, "steps=2", "batch=2"]), tmp_path / "run")
    )
    (hand,) = follow(tracker, staged()[:2])[-1]
    assert (hand.skeleton.name, hand.joints.shape) == (name, (joints, 3))


def test_a_body_model_trains_and_tracks(tmp_path):
    write_body_set("jhmdb", tmp_path)
    changes = [
        f"data.path={tmp_path}",
        "task.motion={feature: pair, offset: 2, compensate: true}",
        "steps=2",
        "batch=2",
    ]
    tracker = BodyTracker(train(read_recipe("modeep_motion", changes), tmp_path / "run"))
    (body,) = tracker.update(np.zeros((120, 160, 3), np.uint8), 0, torso=(60, 40, 100, 90))
    assert np.isfinite(body.pixels).all() and tracker.meter.settings.feature == "pair"


def write_photos(folder):
    """Rendered pictures in the layout of tools/label_hands.py."""
    folder.mkdir()
    stream = pictures(0, [np.zeros((8, 8, 3), np.uint8)], (200, 200), 0.36)
    picture = next(each for each in stream if len(each.joints))
    cv2.imwrite(str(folder / "0.webp"), picture.rgb)
    row = {"file": "0.webp", "joints": picture.joints[:1].tolist(), "right": [None]}
    rows = [row | {"kind": kind} for kind in ("background", "close_up", "whole")]
    (folder / "labels.json").write_text(json.dumps(rows))


CLIPS = ["data.frames=16", "validation=null", "task.length=3"]
PHOTOS = ["data.path=FOLDER/photos", "validation=null"]
BODIES = ["data.path=FOLDER", "validation=null", "task.also=[]", "task.imagenet=false"]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("hand_locator", ["data.frames=8", "validation=null"]),
        ("hand_keypoints", PHOTOS),
        ("hand_color_detector", PHOTOS),
        ("paper_cnn", ["data.frames=8", "validation=null"]),
        ("dense_rnn", [*CLIPS, "init=null"]),
        ("detection_rnn", [*CLIPS, "task.frozen=false", "options={attention: true, cell: lstm}"]),
        ("cascade_rnn", CLIPS),
        ("modeep", BODIES),
        ("modeep_fast", [*BODIES, "init=modeep_fast", "data.name=flic"]),
    ],
)
def test_every_task_s_loss_can_be_learned(tmp_path, name, changes):
    write_body_set("flic", tmp_path)
    write_photos(tmp_path / "photos")
    torch.manual_seed(0)
    task = task_for(
        read_recipe(name, [change.replace("FOLDER", str(tmp_path)) for change in changes])
    )
    task.prepare(torch.device("cpu"))
    batch, losses = task.received(task.batch(np.random.default_rng(0), 4, validation=False)), []
    optimizer = torch.optim.Adam(task.network.train().parameters(), 1e-4)
    for _ in range(6):
        optimizer.zero_grad()
        torch.manual_seed(0)
        losses.append(task.losses(batch)["loss"])
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    "path", sorted((shipped("config") / "recipes").iterdir()), ids=lambda path: path.stem
)
def test_every_shipped_recipe_is_valid(path):
    recipe = read_recipe(path.stem, [])
    build(recipe.network, recipe.options)
    module, name = TASKS[recipe.network].split(".")
    task = getattr(import_module(f"hand_pose_tracking.training.{module}"), name)
    modules = [vars(import_module(base.__module__)) for base in task.__mro__]
    settings = [kind for each in modules for key, kind in each.items() if key.endswith("Settings")]
    known = {field.name for kind in settings for field in fields(kind)}
    assert set(recipe.task) <= known


def test_the_paper_s_recipe_is_the_paper_s():
    recipe = read_recipe("paper_sgd", [])
    assert (recipe.optimizer, recipe.batch) == ("sgd", 128)
    assert [learning_rate(recipe, step, step / 99, 10) for step in (0, 9, 20)] == [
        0.01,
        0.01,
        0.01 * 0.95**2,
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("learning_rat=1", "Did you mean 'learning_rate'"),
        ("data.frame=1", "Did you mean 'frames'"),
        ("batch=many", "batch must be"),
        ("steps=0", "positive"),
        ("seed", "KEY=VALUE"),
        ("task.wrong_sid=1", "wrong_side"),
        ("network=dense", "dense_"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(change, words):
    with pytest.raises(InputError, match=words):
        task_for(read_recipe("dense_cnn", [change]))
