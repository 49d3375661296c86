"""Starts both nodes, and on request RViz, the hands' URDFs and a player.

`ros2 launch` runs in the system's Python, so nothing of the package is imported here.
"""

import os
from pathlib import Path
from xml.etree import ElementTree

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription

PACKAGE = "hand_pose_tracking"
CONFIG = Path(get_package_share_directory(PACKAGE)) / "config"
# Left empty, these keep the parameter file's values.
PARAMETERS = {
    "mode": (str, "hands, body or both"),
    "camera": (str, "auto, realsense, orbbec, astra, azure_kinect, zed, oak, kinect2 or gazebo"),
    "model": (str, "a model's name, or the path of its weights; with mode:=body, the body model"),
    "body_model": (str, "the body model, for mode:=both"),
    "detector": (str, "the weights that search the whole depth image"),
    "locator": (str, "the weights that centre a crop on a hand"),
    "color_detector": (str, "the weights that search in colour"),
    "keypoints": (str, "the weights that place a hand's joints in colour"),
    "device": (str, "auto, cpu, cuda or cuda:N"),
    "rotation": (int, "degrees clockwise that turn people upright: 0, 90, 180 or 270"),
    "use_color": (bool, "false tracks hands from depth alone"),
    "depth_topic": (str, "the depth image"),
    "depth_info_topic": (str, "its CameraInfo"),
    "color_topic": (str, "the colour image"),
    "color_info_topic": (str, "its CameraInfo"),
    "aligned_depth_topic": (str, "depth in the colour image's view"),
    "optical_frame": (str, "the outputs' frame, where the images' own is not optical"),
    "use_sim_time": (bool, "follow /clock, as for `ros2 bag play --clock`"),
}
OTHERS = {
    "params_file": (str(CONFIG / "tracker.yaml"), "the nodes' parameter file"),
    "namespace": ("", "of all nodes, topics and palm frames"),
    "bag": ("", "a bag or a video to play in a loop, instead of a camera"),
    "demo": ("false", "play a rendered scene, instead of a camera"),
    "rviz": ("true", "show the skeletons in RViz"),
    "hand_urdf": ("false", "hang the hands' URDFs from the palm frames"),
    "fixed_frame": ("", "RViz's fixed frame; by default that of the first result"),
}
PLAYED = {
    "depth_topic": "depth/image",
    "depth_info_topic": "depth/camera_info",
    "color_topic": "color/image",
    "color_info_topic": "color/camera_info",
    "aligned_depth_topic": "depth/image",
    "use_sim_time": True,
}


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    namespace = given["namespace"]
    if not Path(given["params_file"]).is_file():  # launch_ros would go on without it
        raise FileNotFoundError(f"params_file {given['params_file']} does not exist.")
    values = {
        name: switch(given, name) if kind is bool else kind(given[name])
        for name, (kind, _) in PARAMETERS.items()
        if given[name]
    }
    if values.get("mode") == "body" and "model" in values:
        values.setdefault("body_model", values.pop("model"))
    actions = this_machine_only() if switch(given, "demo") else []
    if switch(given, "demo") or given["bag"]:
        actions.append(node("hand-pose", namespace, arguments=replay(given)))
        values |= PLAYED
    clock = {"use_sim_time": values.get("use_sim_time", False)}
    parameters = {key: ParameterValue(v, value_type=type(v)) for key, v in values.items()}
    settings = [given["params_file"], *([parameters] if parameters else [])]
    for name in ("preprocess", "tracker"):
        actions.append(node(f"{name}_node", namespace, name=name, parameters=settings))
    if switch(given, "hand_urdf"):
        actions += [hand_model(side, namespace, clock) for side in ("left", "right")]
    if switch(given, "rviz"):
        frame = ["--fixed-frame", given["fixed_frame"]] if given["fixed_frame"] else []
        arguments = ["--display-config", str(CONFIG / "tracker.rviz"), *frame]
        actions.append(
            node("rviz", namespace, arguments=arguments, parameters=[clock], on_exit=None)
        )
    return actions


def switch(given: dict[str, str], name: str) -> bool:
    if given[name].lower() not in ("true", "1", "false", "0"):
        raise ValueError(f"{name} must be true or false, not '{given[name]}'.")
    return given[name].lower() in ("true", "1")


def this_machine_only() -> list[Action]:
    """The demo is nobody else's business."""
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    if os.environ.get("ROS_DISTRO") == "humble":  # which knows neither
        variables["ROS_LOCALHOST_ONLY"] = "1"
    return [SetEnvironmentVariable(*pair) for pair in variables.items()]


def replay(given: dict[str, str]) -> list[str]:
    if switch(given, "demo"):
        return ["replay", "--demo", "--loop"]
    # A topic that is named is the bag's. The player has names of its own.
    options = {
        "--mode": given["mode"] or "hands",
        "--depth-topic": given["aligned_depth_topic"] or given["depth_topic"],
        "--depth-info-topic": "" if given["aligned_depth_topic"] else given["depth_info_topic"],
        "--color-topic": given["color_topic"],
        "--color-info-topic": given["color_info_topic"],
    }
    chosen = [word for option in options.items() if option[1] for word in option]
    if given["use_color"] and not switch(given, "use_color"):
        chosen.append("--no-color")
    return ["replay", given["bag"], *chosen, "--loop"]


def hand_model(side: str, namespace: str, clock: dict[str, object]) -> Node:
    # In the URDF itself, since RViz's saved display cannot know the namespace.
    robot, prefix = ElementTree.parse(CONFIG / f"{side}_hand.urdf").getroot(), namespace.strip("/")
    for tag, key in (("link", "name"), ("parent", "link"), ("child", "link")):
        for element in robot.iter(tag):
            element.set(key, f"{prefix}/{element.get(key)}".lstrip("/"))
    description = ParameterValue(ElementTree.tostring(robot, "unicode"), value_type=str)
    return Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        namespace=f"{namespace.rstrip('/')}/{side}_hand".lstrip("/"),
        parameters=[{"robot_description": description, "ignore_timestamp": True, **clock}],
    )


def node(executable: str, namespace: str, **options: object) -> Node:
    options = {"on_exit": Shutdown(), "output": "screen", **options}
    return Node(package=PACKAGE, executable=executable, namespace=namespace, **options)


def generate_launch_description() -> LaunchDescription:
    arguments = {name: ("", text) for name, (_, text) in PARAMETERS.items()} | OTHERS
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
