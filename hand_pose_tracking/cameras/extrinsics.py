"""Where a camera's sensors stand to each other, from /tf_static."""

from contextlib import suppress
from typing import Any

import numpy as np

STATIC_TOPIC, TF_MESSAGE = "/tf_static", "tf2_msgs/msg/TFMessage"


def matrix_of(transform: Any) -> np.ndarray:
    """(4, 4) of a geometry_msgs Transform."""
    from scipy.spatial.transform import Rotation  # slow to import

    turn, shift, matrix = transform.rotation, transform.translation, np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


def pose_of(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Position and quaternion (x, y, z, w) of a (4, 4) transform."""
    from scipy.spatial.transform import Rotation  # slow to import

    return matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]).as_quat()


class StaticTransforms:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, np.ndarray]] = {}
        self._known: dict[tuple[str, str], np.ndarray | None] = {}

    def add(self, message: Any) -> None:
        """Takes a TFMessage, from rclpy or from a bag."""
        for stamped in message.transforms:
            with suppress(ValueError):  # no rotation; tf2 ignores it too
                link = (_plain(stamped.header.frame_id), matrix_of(stamped.transform))
                self._parents[_plain(stamped.child_frame_id)] = link
        self._known.clear()

    def between(self, source: str, target: str) -> np.ndarray | None:
        """(4, 4) that takes points from `source` into `target`; None if nothing joins two frames,
        or if they are one."""
        if source == target:
            return None
        if (source, target) not in self._known:
            up, down = self._ancestors(source), self._ancestors(target)
            shared = next((name for name in up if name in down), None)
            self._known[source, target] = (
                None if shared is None else np.linalg.inv(down[shared]) @ up[shared]
            )
        return self._known[source, target]

    def _ancestors(self, frame: str) -> dict[str, np.ndarray]:
        """The transform from a frame into itself and into each frame above it."""
        frame = _plain(frame)
        found = {frame: np.eye(4)}
        while frame in self._parents and self._parents[frame][0] not in found:
            parent, matrix = self._parents[frame]
            found[parent], frame = matrix @ found[frame], parent
        return found


def _plain(frame: str) -> str:
    return frame.removeprefix("/")  # as ROS 1 wrote them
