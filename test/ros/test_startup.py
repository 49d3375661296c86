"""Parameter files, QoS overrides, and what the log says at start."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from rcl_interfaces.srv import GetParameters
from rclpy.qos import ReliabilityPolicy
from support import staged

from hand_pose_tracking.inference.weights import open_weights
from hand_pose_tracking.recordings.rendered import frame_of

FRAME = replace(frame_of(staged()[0]), nanoseconds=10**9)
FILE = """\ufeff{preprocess}:\r
  ros__parameters:\r
    threads: 3\r
{tracker}:\r
  ros__parameters:\r
    threads: 4\r
    max_bodies: 7\r
"""


@pytest.mark.parametrize("key", ["{}_node", "{}", "/**/{}_node", '"{}_node"'])
def test_a_parameter_file_reaches_its_node_however_that_is_named(start, tmp_path, key):
    path = tmp_path / "own.yaml"
    path.write_text(FILE.format(preprocess=key.format("preprocess"), tracker=key.format("tracker")))
    rig = start(arguments=["--params-file", str(path)], connect=False, max_bodies=2)

    def value(node, name):
        reply = rig.call(GetParameters, f"{node}/get_parameters", names=[name])
        return reply.values[0].integer_value

    assert (value("preprocess", "threads"), value("tracker", "threads")) == (3, 4)
    assert value("tracker", "max_bodies") == 2, "an argument overrides the file"


@pytest.mark.parametrize(
    "content", [b"/**:\n\tros__parameters: [", b"mode: both\n", b"\xff\x00", None]
)
def test_a_damaged_parameter_file_is_named(start, capfd, tmp_path, content):
    path = tmp_path / "own.yaml"
    if content:
        path.write_bytes(content)
    rig = start(nodes=["tracker"], arguments=["--params-file", str(path)], connect=False)
    assert rig.processes[0].wait(60) == 1
    output = capfd.readouterr().err
    assert "own.yaml" in output.splitlines()[-1] and "Traceback" not in output


def test_any_error_while_configuring_is_logged(context):
    program = """from hand_pose_tracking.ros import node, parameters
node.run("tracker", parameters.TRACKER, lambda _: 1 / 0)"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ended.returncode == 1 and "ZeroDivisionError" in ended.stderr


def test_the_log_names_the_weights_and_a_trailing_slash_does_no_harm(start, capfd, tmp_path):
    locator = open_weights("hand_locator")
    own, _ = (shutil.copy(file, tmp_path) for file in (locator.path, locator.graph))
    rig = start(model="cascade_rnn", locator=own, depth_topic="depth/image/")
    assert rig.exchange(FRAME)["hands"].hands
    log = capfd.readouterr().err
    assert f"locator: {own}" in log and log.count("cascade_rnn.safetensors") == 2


def test_qos_overrides_are_honoured(start):
    rig = start(
        connect=False,
        arguments=["-r", "hands:=/overridden_hands", "-r", "depth/image:=/overridden_depth"],
        player=["--ros-args", "-r", "depth/image:=/overridden_depth"],
        **{
            "qos_overrides./overridden_hands.publisher.reliability": "best_effort",
            "qos_overrides./overridden_depth.subscription.reliability": "best_effort",
        },
    )

    def ends():
        return rig.node.get_publishers_info_by_topic(
            "/overridden_hands"
        ) + rig.node.get_subscriptions_info_by_topic("/overridden_depth")

    assert rig.spin(30, lambda: len(ends()) == 2)
    assert {end.qos_profile.reliability for end in ends()} == {ReliabilityPolicy.BEST_EFFORT}


def test_the_nodes_fit_into_a_container_s_shared_memory(context, labelled_bag, tmp_path):
    contained = ["unshare", "-rm", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64m tmpfs /dev/shm"
    if not shutil.which("unshare") or subprocess.run([*contained, mount]).returncode:
        pytest.skip("no mount namespace of our own")
    unset = "unset FASTRTPS_DEFAULT_PROFILES_FILE FASTDDS_DEFAULT_PROFILES_FILE"
    command = [sys.executable, "-m", "hand_pose_tracking.cli.main", "evaluate", "bag", labelled_bag]
    ended = subprocess.run(
        [
            *contained,
            f'{mount} && {unset} && "$@"',
            "sh",
            *command,
            "--via",
            "nodes",
            "-o",
            tmp_path,
        ],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ended.returncode == 0 and "SHM" not in ended.stdout + ended.stderr
