"""ROS's `qos_overrides.TOPIC.publisher.POLICY` parameters.

A node must be made with `automatically_declare_parameters_from_overrides`.
"""

import re

from rclpy.node import Node
from rclpy.qos import (
    DurabilityPolicy,
    HistoryPolicy,
    LivelinessPolicy,
    QoSPolicyKind,
    ReliabilityPolicy,
)
from rclpy.qos_overriding_options import QoSOverridingOptions

from hand_pose_tracking.core.errors import InputError, unknown

PREFIX = "qos_overrides."
_CHOICES = {
    "reliability": ReliabilityPolicy,
    "durability": DurabilityPolicy,
    "history": HistoryPolicy,
    "liveliness": LivelinessPolicy,
}
_NUMBERS = ("depth", "deadline", "lifespan", "liveliness_lease_duration")


def overrides(node: Node, role: str, topic: str) -> QoSOverridingOptions:
    """Only the policies that the user set. The others must stay free to follow a publisher's."""
    given = node.get_parameters_by_prefix(f"{PREFIX}{node.resolve_topic_name(topic)}.{role}")
    return QoSOverridingOptions([QoSPolicyKind[policy.upper()] for policy in given])


def check_override(name: str, value: object) -> None:
    """At start, since a subscription is made only when its publisher appears."""
    match = re.fullmatch(rf"{PREFIX}/[\w/]+\.(publisher|subscription)\w*\.(\w+)", name)
    if not match:
        raise InputError(f"{name} must be {PREFIX}/TOPIC.publisher.POLICY, or subscription.")
    if match[2] in _CHOICES:
        choices = [policy.name.lower() for policy in _CHOICES[match[2]]]
        if str(value).lower() not in choices:
            raise unknown(name, value, choices)
    elif match[2] not in _NUMBERS:
        raise unknown("QoS policy", match[2], [*_CHOICES, *_NUMBERS])
    elif not isinstance(value, int) or value < 0:
        raise InputError(f"{name} must be a whole number from 0, not {value!r}.")
