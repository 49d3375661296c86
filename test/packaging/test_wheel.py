import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]


def test_the_wheel_tracks_outside_the_checkout_without_torch(tmp_path, labelled_bag):
    ignored = shutil.ignore_patterns(".*", "build", "install", "log", "runs", "data", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source],
        check=True,
        capture_output=True,
    )
    site = tmp_path / "site"
    zipfile.ZipFile(next((source / "dist").glob("*.whl"))).extractall(site)
    (site / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")

    def hand_pose(*words):
        command = [sys.executable, "-m", "hand_pose_tracking.cli.main", *words]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )

    assert "20 with hands" in hand_pose("track", labelled_bag, "-o", "out.mcap").stdout
    assert "pip install '.[train]'" in hand_pose("train", "dense_rnn").stderr
    assert all(
        (site / "hand_pose_tracking" / name).exists()
        for name in ("synthetic/rig.npz", "shipped/config/recipes/fine_tune.yaml")
    )


def test_package_xml_names_every_ros_package_that_is_imported():
    declared = {
        str(element.text).removeprefix("python3-").removesuffix("-pip")
        for element in ElementTree.parse(ROOT / "package.xml").getroot()
    }
    files = [*(ROOT / "hand_pose_tracking/ros").glob("*.py"), ROOT / "launch/tracker.launch.py"]
    imported = {
        node.module.split(".")[0]
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names - declared == set()
