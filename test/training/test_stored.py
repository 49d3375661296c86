"""Weights and checkpoints that release 0.2.0 wrote, from the repository's history."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import error_mm, follow, staged

from hand_pose_tracking import HandTracker
from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.training.loop import train
from hand_pose_tracking.training.recipe import read_recipe

RELEASE = "9c3d36b"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    command = ["git", "-C", Path(__file__).parent.parents[1], "archive", RELEASE]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder := tmp_path_factory.mktemp("release"))
    return folder


def test_all_of_its_weights_open_in_torch(release):
    paths = sorted((release / "models").glob("*.safetensors"))
    assert len([network_of(open_weights(path)) for path in paths]) == 8


@pytest.mark.parametrize("name", ["dense_rnn", "hand_detector", "hand_locator"])
def test_its_hand_weights_track(release, name):
    argument = "model" if name == "dense_rnn" else name.removeprefix("hand_")
    tracker = HandTracker(**{argument: release / "models" / f"{name}.safetensors"})
    hands = [hand for (hand,) in follow(tracker, staged())]
    assert {(hand.id, hand.side) for hand in hands} == {(0, "right")}
    assert (
        error_mm(np.array([h.joints for h in hands]), np.array([f.joints[0] for f in staged()]))
        < 10
    )
    assert follow(tracker, staged(hands=0)) == [[]] * 12


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("dense_cnn", ["task.decoys.frames=8"]),
        ("fine_tune", ["data={name: rendered_clips, frames: 16}"]),
    ],
)
def test_its_checkpoint_goes_on(release, tmp_path, recipe, changes):
    small = ["data.frames=16", "validation=null", "batch=2", "steps=2", "int8=false"]
    command = [sys.executable, "-m", "hand_pose_tracking.cli.main", "train", recipe, *changes]
    environment = os.environ | {"PYTHONPATH": str(release)}
    subprocess.run([*command, *small, "-o", tmp_path], cwd=release, env=environment, check=True)
    before = load_file(checkpoint := tmp_path / "checkpoint.safetensors")
    before = {name: tensor.clone() for name, tensor in before.items()}
    train(read_recipe(checkpoint, ["steps=3"]), tmp_path)
    after = load_file(checkpoint)
    assert after.keys() == before.keys()
    assert {int(count) for name, count in after.items() if name.endswith("/step")} == {3}
    name = "network/encoder.votes.weight"
    assert not after[name].equal(before[name])
    torch.testing.assert_close(after[name], before[name], atol=1e-3, rtol=0)
