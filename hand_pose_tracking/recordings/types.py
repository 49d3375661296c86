"""Message types without ROS, for bags."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from hand_pose_tracking.cameras.extrinsics import TF_MESSAGE
from hand_pose_tracking.inference.weights import shipped


@cache
def typestore(*, ros1: bool) -> Typestore:
    """The standard messages and ours."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    for path in shipped("msg").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"hand_pose_tracking/msg/{path.stem}"))
    if ros1:
        store.register(
            get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_MESSAGE)
        )
    return store
