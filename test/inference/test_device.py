"""The choice of device. This file needs neither ROS nor the other tests' fixtures."""

import logging

import numpy as np
import pytest
import torch

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.inference import cuda_runner, runner
from hand_pose_tracking.inference.torch_network import network_of
from hand_pose_tracking.inference.weights import open_weights, shipped
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(autouse=True)
def unchecked():
    runner._check_cuda.cache_clear()
    yield
    runner._check_cuda.cache_clear()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this GPU starts")
def test_a_gpu_that_is_counted_but_cannot_start_is_passed_over(monkeypatch, caplog):
    monkeypatch.setattr(runner, "_cuda_devices", lambda: 1)
    assert HandTracker().device == "cpu"
    assert "because CUDA does not work: " in caplog.text
    with pytest.raises(InputError, match="'cuda' does not work"):
        HandTracker(device="cuda")


@pytest.mark.parametrize(("factor", "device"), [(1.001, "cuda"), (1.3, "cpu"), (np.nan, "cpu")])
def test_auto_takes_a_gpu_only_if_it_computes_as_the_cpu_does(monkeypatch, caplog, factor, device):
    def gpu(weights, _):
        network = network_of(weights)
        return lambda *arrays: [factor * x.numpy() for x in network(*map(torch.from_numpy, arrays))]

    monkeypatch.setattr(runner, "_cuda_devices", lambda: 1)
    monkeypatch.setattr(cuda_runner, "CudaRunner", gpu)
    seed = torch.get_rng_state()
    assert runner.pick_device("auto") == device
    assert ("differ from the CPU's" in caplog.text) == (device == "cpu")
    assert torch.equal(seed, torch.get_rng_state()), "a program's random numbers are its own"


@needs_gpu
@pytest.mark.parametrize("name", sorted(p.stem for p in shipped("models").glob("*.safetensors")))
def test_a_sound_gpu_passes_the_check_with_room_to_spare(name, record_property):
    record_property("deviation", off := cuda_runner.deviation(open_weights(name), "cuda"))
    assert off < cuda_runner.TOLERANCE / 2


@needs_gpu
def test_auto_takes_a_sound_gpu_and_tracks_as_the_cpu_does(caplog):
    caplog.set_level(logging.INFO)
    trackers = HandTracker(), HandTracker(device="cpu")
    assert trackers[0].device == BodyTracker().device == "cuda"
    assert "Device 'auto' is cuda" in caplog.text
    for frame in filmed(staged_scene(5, 12, 1)):
        gpu, cpu = (t.update(frame.depth.pixels, frame.depth.camera, frame.stamp) for t in trackers)
    assert [hand.side for hand in gpu] == [hand.side for hand in cpu] == ["right"]
    assert np.linalg.norm(gpu[0].joints - cpu[0].joints, axis=1).mean() < 0.003
