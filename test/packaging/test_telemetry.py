import os
import subprocess
import sys

import pytest

# The hook ends the process before ONNX Runtime could start to report.
PROGRAM = """import importlib, os, sys
def guard(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            os._exit(3)
sys.addaudithook(guard)
importlib.import_module(sys.argv[1])
import numpy, hand_pose_tracking as h
h.HandTracker(device="cpu").update(numpy.zeros((48, 64), "u2"), h.Camera(50, 50, 32, 24), 0)"""


@pytest.mark.parametrize("entry", ["hand_pose_tracking", "hand_pose_tracking.cli.main"])
def test_a_run_leaves_no_telemetry_in_the_user_s_folders(tmp_path, entry):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    environment["HOME"] = str(tmp_path)
    subprocess.run([sys.executable, "-c", PROGRAM, entry], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
