"""Starts both nodes, and on request RViz and a player."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription

PACKAGE = "hand_pose_tracking"
CONFIG = Path(get_package_share_directory(PACKAGE)) / "config"
# Left empty, these keep the parameter file's values.
PARAMETERS = {
    "mode": "hands, body or both",
    "camera": "auto, realsense, orbbec, astra, azure_kinect, zed, oak, kinect2 or gazebo",
    "model": "a model's name, or the path of its weights; with mode:=body, the body model",
    "body_model": "the body model, for mode:=both",
    "device": "auto, cpu, cuda or cuda:N",
    "depth_topic": "the depth image",
    "depth_info_topic": "its CameraInfo",
    "color_topic": "the colour image",
    "color_info_topic": "its CameraInfo",
    "aligned_depth_topic": "depth in the colour image's view",
    "optical_frame": "the outputs' frame, where the images' own is not optical",
}
OTHERS = {
    "params_file": (str(CONFIG / "tracker.yaml"), "the nodes' parameter file"),
    "namespace": ("", "of all nodes, topics and palm frames"),
    "bag": ("", "a bag or a video to play in a loop, instead of a camera"),
    "demo": ("false", "play a rendered scene, instead of a camera"),
    "rviz": ("true", "show the skeletons in RViz"),
    "fixed_frame": ("", "RViz's fixed frame; by default that of the first result"),
}


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    demo, rviz = (given[name].lower() in ("true", "1") for name in ("demo", "rviz"))
    values = {name: given[name] for name in PARAMETERS if given[name]}
    if values.get("mode") == "body" and "model" in values:
        values.setdefault("body_model", values.pop("model"))
    # The demo is nobody else's business. Tools on this machine still see it.
    actions = [SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")] if demo else []
    if demo or given["bag"]:
        source = ["--demo"] if demo else [given["bag"], "--mode", given["mode"] or "hands"]
        for stream in ("depth", "color"):
            # A topic that is named is then the bag's. The player has names of its own.
            source += [f"--{stream}-topic", topic] if (topic := given[f"{stream}_topic"]) else []
            values[f"{stream}_topic"] = f"{stream}/image"
        arguments = ["replay", *source, "--loop"]
        actions.append(node("hand-pose", given["namespace"], arguments=arguments))
    parameters = {name: ParameterValue(value, value_type=str) for name, value in values.items()}
    settings = [given["params_file"], parameters | ({"use_sim_time": True} if actions else {})]
    for executable in ("preprocess_node", "tracker_node"):
        actions.append(node(executable, given["namespace"], parameters=settings))
    if rviz:
        frame = ["--fixed-frame", given["fixed_frame"]] if given["fixed_frame"] else []
        arguments = ["--display-config", str(CONFIG / "tracker.rviz"), *frame]
        actions.append(node("rviz", given["namespace"], arguments=arguments, on_exit=None))
    return actions


def node(executable: str, namespace: str, **options: object) -> Node:
    options = {"on_exit": Shutdown(), "output": "screen", **options}
    return Node(package=PACKAGE, executable=executable, namespace=namespace, **options)


def generate_launch_description() -> LaunchDescription:
    arguments = {name: ("", text) for name, text in PARAMETERS.items()} | OTHERS
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
