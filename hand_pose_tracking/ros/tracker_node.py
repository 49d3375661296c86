"""The tracker node: joints from hand crops, and from colour and flow."""

from hand_pose_tracking.ros.body_stream import BodyStream
from hand_pose_tracking.ros.debug_image import DebugImage
from hand_pose_tracking.ros.hand_stream import HandStream
from hand_pose_tracking.ros.node import Stream, StreamNode, run
from hand_pose_tracking.ros.parameters import TRACKER


def streams(node: StreamNode) -> list[Stream]:
    mode, debug = node.setting("mode"), DebugImage(node)
    if mode == "hands":
        return [HandStream(node, debug)]
    bodies = BodyStream(node, debug)
    return [bodies] if mode == "body" else [HandStream(node, debug, bodies.owners), bodies]


def main() -> None:
    run("tracker", TRACKER, streams)


if __name__ == "__main__":
    main()
