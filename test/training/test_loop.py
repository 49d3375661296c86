import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from layouts import write_body_set, write_set
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import follow, staged
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.inference.weights import open_weights, shipped
from hand_pose_tracking.training.loop import train
from hand_pose_tracking.training.optimizers import learning_rate
from hand_pose_tracking.training.recipe import read_recipe
from hand_pose_tracking.training.tasks import task_for

SMALL = ["data.frames=32", "validation.frames=16", "task.decoys.frames=8", "batch=8", "int8=false"]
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


def test_a_checkpoint_of_release_0_1_resumes_and_gives_8_bit_weights(tmp_path):
    changes = ["data.frames=8", "validation=null", "batch=2", "steps=1", "init=hand_detector"]
    floats = train(read_recipe("hand_detector", [*changes, "int8=false"]), tmp_path)
    assert b"QuantizeLinear" not in floats.with_suffix(".onnx").read_bytes()
    tensors = load_file(path := tmp_path / "checkpoint.safetensors")
    with safe_open(path, "pt") as file:
        facts = json.loads(file.metadata()["checkpoint"])
    del facts["recipe"]["int8"]
    save_file({k: v.clone() for k, v in tensors.items()}, path, {"checkpoint": json.dumps(facts)})
    weights = open_weights(train(read_recipe("hand_detector", changes), tmp_path))
    assert b"QuantizeLinear" in weights.graph.read_bytes() and weights.recipe["steps_done"] == 1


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


CLIPS = ["data.frames=16", "validation=null", "task.length=3"]
BODIES = ["data.path=FOLDER", "validation=null", "task.also=[]", "task.imagenet=false"]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("hand_locator", ["data.frames=8", "validation=null"]),
        ("paper_cnn", ["data.frames=8", "validation=null"]),
        ("dense_rnn", [*CLIPS, "init=null"]),
        ("detection_rnn", [*CLIPS, "task.passes=0", "options={attention: true, cell: lstm}"]),
        ("cascade_rnn", CLIPS),
        ("modeep", BODIES),
        ("modeep_fast", [*BODIES, "init=modeep_fast", "data.name=flic"]),
    ],
)
def test_every_task_s_loss_can_be_learned(tmp_path, name, changes):
    write_body_set("flic", tmp_path)
    torch.manual_seed(0)
    task = task_for(
        read_recipe(name, [change.replace("FOLDER", str(tmp_path)) for change in changes])
    )
    task.prepare(torch.device("cpu"))
    batch, losses = task.batch(np.random.default_rng(0), 4, validation=False), []
    optimizer = torch.optim.Adam(task.network.train().parameters(), 1e-4)
    for _ in range(6):
        optimizer.zero_grad()
        losses.append(task.losses(batch)["loss"])
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    "path", sorted((shipped("config") / "recipes").iterdir()), ids=lambda path: path.stem
)
def test_every_shipped_recipe_is_valid(path):
    assert read_recipe(path, []) == read_recipe(path.stem, [])


def test_the_paper_s_recipe_is_the_paper_s():
    recipe = read_recipe("paper_sgd", [])
    assert (recipe.optimizer, recipe.batch) == ("sgd", 128)
    assert [learning_rate(recipe, step, 99, 10) for step in (0, 9, 20)] == [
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
