"""Real nodes in processes of their own, over real DDS. Each test has its own namespace."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import count

import pytest
from support import staged

from hand_pose_tracking.recordings.rendered import frame_of
from hand_pose_tracking.ros.environment import use_profile

if not find_spec("hand_pose_tracking.msg"):
    pytest.skip("the package's messages are not built: run `make test`", allow_module_level=True)

import rclpy
from rclpy.node import Node

from hand_pose_tracking.evaluation.pipeline import Pipeline, node_process
from hand_pose_tracking.ros.convert import kind

NUMBERS = count()


class Rig(Pipeline):
    def listen(self, name, topic):
        heard = []
        self.node.create_subscription(kind(name), topic, heard.append, 100)
        return heard

    def diagnosis(self, words, action=lambda: None):
        """The first status of this rig's nodes that says these words, while `action` repeats."""
        heard, prefix = (
            self.listen("diagnostic_msgs/msg/DiagnosticArray", "/diagnostics"),
            self.node.get_namespace() + "/",
        )
        for _ in range(400):
            action()
            self.spin(0.05)
            statuses = [s for report in heard for s in report.status if s.name.startswith(prefix)]
            if found := [status for status in statuses if words in status.message]:
                return found[0]
        raise AssertionError(f"no '{words}' in { ({status.message for status in statuses}) }")

    def values(self, words, action=lambda: None):
        return {pair.key: pair.value for pair in self.diagnosis(words, action).values}

    def call(self, service, name, **fields):
        client = self.node.create_client(service, name)
        assert client.wait_for_service(20)
        for _ in range(5):  # the first request may be sent before the reply's way is known
            if self.spin(4, (future := client.call_async(service.Request(**fields))).done):
                return future.result()
        raise AssertionError(f"{name} does not answer")


@pytest.fixture(scope="module")
def context():
    use_profile()
    rclpy.init()
    yield
    rclpy.shutdown()


def starter(stack):
    def start(
        mode="hands",
        *,
        nodes=("preprocess", "tracker"),
        qos=5,
        connect=True,
        player=None,
        colour=False,
        arguments=(),
        **parameters,
    ):
        namespace = f"/test{os.getpid()}_{next(NUMBERS)}"
        processes = [
            stack.enter_context(node_process(name, namespace, *arguments, mode=mode, **parameters))
            for name in nodes
        ]
        node = Node("player", namespace=namespace, cli_args=player)
        stack.callback(node.destroy_node)
        rig = Rig(node, mode, processes, qos, colour=colour)
        rig.restart = lambda name: stack.enter_context(
            node_process(name, namespace, mode=mode, **parameters)
        )
        if connect:
            rig.connect(frame_of(staged()[0]))
        return rig

    return start


@pytest.fixture
def start(context):
    with ExitStack() as stack:
        yield starter(stack)


@pytest.fixture(scope="module")
def shared_rig(context):
    with ExitStack() as stack:
        yield starter(stack)()


@pytest.fixture
def rig(shared_rig):
    shared_rig.connect(frame_of(staged()[0]))
    return shared_rig


@contextmanager
def running(*command):
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def program():
    return running
