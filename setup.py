"""The pip package: all but the ROS messages, which colcon builds from CMakeLists.txt."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "hand_pose_tracking"
SHIPPED = {
    f"{NAME}.shipped.{folder.replace('/', '.')}": folder
    for folder in ("models", "config", "config/recipes", "msg")
}

setup(
    name=NAME,
    version="0.3.0",
    description="3D hand skeletons from depth, and upper-body pose from colour and motion",
    license="Apache-2.0 AND LicenseRef-Body-Weights-Research-Only",
    license_files=["LICENSE", "LICENSE-BODY-WEIGHTS"],
    python_requires=">=3.10",  # rclpy is tied to its distribution's Python, and this is Humble's
    packages=[*find_packages(include=[f"{NAME}*"]), *SHIPPED],
    package_dir=SHIPPED,
    package_data={NAME: ["py.typed"], f"{NAME}.synthetic": ["rig.npz"]}
    | {package: ["*.*"] for package in SHIPPED},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml", "requirements.txt"]),
    ],
    install_requires=Path("requirements.txt").read_text().splitlines(),
    extras_require={
        "train": ["torch>=2.9", "huggingface_hub", "onnx", "onnxscript", "tensorboard", "tflite"]
    },
    entry_points={"console_scripts": [f"hand-pose = {NAME}.cli.main:main"]},
)
