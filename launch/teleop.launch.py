"""Starts the tracker and the teleop node. It also takes all of tracker.launch.py's arguments."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription

PACKAGE = "hand_pose_tracking"
SHARE = Path(get_package_share_directory(PACKAGE))
# All of the node's: launch ignores an argument that it does not know, and a limit must not be lost.
TEXTS = ("urdf", "tips", "joint_order", "base_frame", "end_effector_frame", "side")
NUMBERS = (
    *("scale", "max_speed", "max_turn_speed", "max_gripper_speed", "max_joint_speed"),
    *("max_travel", "max_turn", "x_min", "x_max", "y_min", "y_max", "z_min", "z_max"),
    *("gripper_width", "enable_timeout", "hand_timeout", "max_delay", "rate"),
    *("min_confidence", "min_joint_confidence"),
)
PARAMETERS = dict.fromkeys(TEXTS, str) | dict.fromkeys(NUMBERS, float) | {"arm": bool}
TOPICS = (
    "enable",
    "pose",
    "twist",
    "gripper",
    "joint_states",
    "joint_commands",
    "joint_trajectory",
)
# Its frames are rendered as they are played, and come less evenly than a camera's.
DEMO = {"urdf": str(SHARE / "config" / "right_hand.urdf"), "side": "right", "hand_timeout": 0.3}
DEMO |= {"x_min": 0.2, "x_max": 0.6, "y_min": -0.2, "y_max": 0.2, "z_min": 0.2, "z_max": 0.6}


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations

    def switch(name: str) -> bool:
        if given[name].lower() not in ("true", "1", "false", "0"):
            raise ValueError(f"{name} must be true or false, not '{given[name]}'.")
        return given[name].lower() in ("true", "1")

    def node(executable: str, **options: object) -> Node:
        options |= {"namespace": given["namespace"], "on_exit": Shutdown(), "output": "screen"}
        return Node(package=PACKAGE, executable=executable, **options)

    values = {
        name: switch(name) if kind is bool else kind(given[name])
        for name, kind in PARAMETERS.items()
        if given[name]
    }
    values["use_sim_time"] = bool(
        given["bag"] or (given["use_sim_time"] and switch("use_sim_time"))
    )
    topics = {f"teleop/{name}": to for name in TOPICS if (to := given[f"{name}_topic"])}
    files = [given["teleop_params_file"]] if given["teleop_params_file"] else []
    if files and not Path(files[0]).is_file():  # launch_ros would go on without it
        raise FileNotFoundError(f"teleop_params_file {files[0]} does not exist.")
    actions = []
    if switch("demo"):
        if topics:
            raise ValueError("The demo presses its own button, so it takes no robot's topics.")
        topics = {"teleop/enable": "teleop/demo_enable"}
        values = DEMO | values | {"base_frame": "demo_base", "end_effector_frame": "demo_tool"}
        actions.append(node("teleop_demo_node"))
    parameters = {key: ParameterValue(v, value_type=type(v)) for key, v in values.items()}
    teleop = node("teleop_node", parameters=[*files, parameters], remappings=list(topics.items()))
    return [*actions, teleop]


def generate_launch_description() -> LaunchDescription:
    arguments = dict.fromkeys(PARAMETERS, "a parameter of the teleop node: see docs/robots.md")
    arguments |= {f"{name}_topic": f"a topic in place of teleop/{name}" for name in TOPICS}
    arguments["teleop_params_file"] = "the teleop node's parameter file"
    declared = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in arguments.items()
    ]
    tracker = PythonLaunchDescriptionSource(str(SHARE / "launch" / "tracker.launch.py"))
    # The tracker comes first: it declares `demo`, and keeps the demo's nodes to this machine.
    return LaunchDescription(
        [*declared, IncludeLaunchDescription(tracker), OpaqueFunction(function=nodes)]
    )
