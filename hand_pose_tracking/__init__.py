"""3D hand skeletons from depth, and upper-body pose from colour and motion."""

import os
from pkgutil import extend_path

# ONNX Runtime reads this once, as it is imported. Without it, it reports to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A workspace generates `msg` in another folder of this name.
__path__ = extend_path(__path__, __name__)

from hand_pose_tracking.body.body import Body
from hand_pose_tracking.body.tracker import BodyTracker
from hand_pose_tracking.core.camera import Camera
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.robots.retargeter import Retargeter

__version__ = "0.3.0"
__all__ = ["Body", "BodyTracker", "Camera", "Hand", "HandTracker", "InputError", "Retargeter"]
