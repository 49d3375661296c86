import shutil
import subprocess
import sys

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import MAX_BYTES, open_weights, shipped


@pytest.fixture
def copy(tmp_path):
    for path in shipped("models").glob("dense_rnn.*"):
        shutil.copy(path, tmp_path)
    return tmp_path / "dense_rnn.safetensors"


def test_weights_load_by_either_path(copy):
    assert HandTracker(copy).skeleton == HandTracker(str(copy.with_suffix(".onnx"))).skeleton


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-9] + b"x" * 9]
)
def test_damaged_weights_are_named(copy, suffix, damage):
    path = copy.with_suffix(suffix)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="dense_rnn"):
        HandTracker(copy)


def test_oversized_weights_are_refused(copy):
    with copy.open("ab") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit"):
        HandTracker(copy)


def test_weights_of_a_later_format_ask_for_an_upgrade(copy):
    metadata = safe_open(copy, "numpy").metadata()
    save_file(
        load_file(copy),
        copy,
        {k: v.replace('"format_version": 1', '"format_version": 2') for k, v in metadata.items()},
    )
    with pytest.raises(InputError, match="Upgrade"):
        open_weights(copy)


def test_a_wrong_name_or_kind_of_model_offers_the_right_one():
    with pytest.raises(InputError, match="Did you mean 'dense_rnn'"):
        HandTracker("dense-rn")
    with pytest.raises(InputError, match="not a hand model"):
        HandTracker("modeep_fast")
    with pytest.raises(InputError, match="not a body model"):
        BodyTracker("dense_rnn")


@pytest.mark.parametrize(("device", "words"), [("cuda:99", "absent"), ("gpu", "Unknown device")])
def test_a_device_that_is_not_there_is_an_error(device, words):
    with pytest.raises(InputError, match=words):
        pick_device(device)


def test_the_shipped_models_fit_their_budget():
    assert sum(path.stat().st_size for path in shipped("models").iterdir()) < 40e6


def test_tracking_on_a_cpu_imports_neither_torch_nor_ros():
    code = """import sys, numpy, hand_pose_tracking as h
h.HandTracker(device="cpu").update(numpy.zeros((48, 64), "u2"), h.Camera(50, 50, 32, 24), 0)
h.BodyTracker(device="cpu").update(numpy.zeros((48, 64, 3), "u1"), 0)
print({"torch", "rclpy", "numba"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
