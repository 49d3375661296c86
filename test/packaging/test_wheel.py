import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import hand_pose_tracking
from hand_pose_tracking.core.settings import read_yaml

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
    (metadata,) = site.glob(f"*-{hand_pose_tracking.__version__}.dist-info/METADATA")
    assert "Apache-2.0 AND LicenseRef-Body-Weights-Research-Only" in metadata.read_text()
    assert list(metadata.parent.rglob("LICENSE-BODY-WEIGHTS"))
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
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    assert package.findtext("version") == hand_pose_tracking.__version__
    declared = {element.text for element in package}
    declared |= set(re.findall(r"(?m)^\w+", (ROOT / "requirements.txt").read_text()))
    files = [*(ROOT / "hand_pose_tracking/ros").glob("*.py"), *(ROOT / "launch").glob("*.py")]
    imported = {
        node.module.split(".")[0]
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names - declared == set()


def test_rosdep_installs_no_python_package():
    """Ubuntu 24.04 refuses pip keys; on 22.04 they upgrade the system's numpy."""
    keys = [e.text for e in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")]
    assert [key for key in keys if key.startswith("python3-")] == ["python3-venv"]
    assert "coverage>=7.6.1" in (ROOT / "requirements.txt").read_text()


def test_our_modules_are_installed_after_the_generated_package():
    commands = re.sub("#.*", "", (ROOT / "CMakeLists.txt").read_text())
    assert commands.index("ament_package()") < commands.index("install(DIRECTORY ${PROJECT_NAME}/")


def test_rviz_looks_along_the_optical_axis_with_the_image_s_top_up():
    view = read_yaml(ROOT / "config/tracker.rviz", "")["Visualization Manager"]["Views"]["Current"]
    yaw, pitch = view["Yaw"], view["Pitch"]
    # An orbit view stands in this direction from its focal point, and keeps z up.
    back = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
    right = np.cross([0, 0, 1], back) / np.cos(pitch)
    np.testing.assert_allclose([right, np.cross(back, right)], [[1, 0, 0], [0, -1, 0]], atol=0.02)
