"""The tracker node: joints from hand crops, and from colour and flow."""

from typing import Any

from hand_pose_tracking.ros.body_stream import BodyStream
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.hand_stream import HandStream
from hand_pose_tracking.ros.node import Stream, StreamNode, run
from hand_pose_tracking.ros.parameters import TRACKER


def streams(node: StreamNode) -> list[Stream]:
    kinds: dict[str, list[Any]] = {
        "hands": [HandStream],
        "body": [BodyStream],
        "both": [HandStream, BodyStream],
    }
    debug = DebugImage(node)
    return [make(node, debug) for make in kinds[node.setting("mode")]]


def main() -> None:
    run("tracker", TRACKER, streams)


if __name__ == "__main__":
    main()
