"""An executor that hands messages over with little delay.

rclpy's own gathers a node's dozen services anew for every message, which takes longer than finding
a hand does. This one waits for subscriptions alone, as `rclpy.wait_for_message` does, and looks
after timers and services in between.
"""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription

TURN_NANOSECONDS = 25_000_000
"""How long timers and services wait for their turn."""


class FrameExecutor(SingleThreadedExecutor):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self.add_node(node)

    def can_execute(self, entity: Any) -> bool:
        return not isinstance(entity, Subscription) and super().can_execute(entity)

    def turn(self) -> None:
        """Delivers messages for a while, then runs a timer or a service if one is due."""
        if subscriptions := list(self._node.subscriptions):
            self._deliver(subscriptions)
        self.spin_once(timeout_sec=0 if subscriptions else None)

    def _deliver(self, subscriptions: list[Subscription]) -> None:
        """No callback of a subscription may destroy one."""
        waiting = rclpy_implementation.WaitSet(
            len(subscriptions), 0, 0, 0, 0, 0, self.context.handle
        )
        end = time.monotonic_ns() + TURN_NANOSECONDS
        while (left := end - time.monotonic_ns()) > 0:
            waiting.clear_entities()
            for subscription in subscriptions:
                waiting.add_subscription(subscription.handle)
            waiting.wait(left)
            ready = waiting.get_ready_entities("subscription")
            for subscription in subscriptions:
                handle = subscription.handle
                if handle.pointer in ready and (
                    taken := handle.take_message(subscription.msg_type, subscription.raw)
                ):
                    subscription.callback(taken[0])
