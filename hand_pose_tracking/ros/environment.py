"""The middleware's settings. They must be in place before `rclpy.init`."""

import os
import random
import shutil

from hand_pose_tracking.inference.weights import shipped

PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
SHARED_MEMORY = "/dev/shm"
PROFILES = {"fastdds.xml": 256 << 20, "fastdds_small.xml": 16 << 20}
"""The free shared memory that each calls for. Every process takes a segment; Docker has 64 MB."""


def use_profile() -> None:
    """Makes room in shared memory for whole images, unless the user has a profile."""
    own = any(os.environ.get(name) for name in PROFILE_VARIABLES) or any(
        map(os.path.exists, ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"))
    )
    free = shutil.disk_usage(SHARED_MEMORY).free if os.path.isdir(SHARED_MEMORY) else 0
    profile = next((name for name, needed in PROFILES.items() if free >= needed), None)
    if profile and not own:
        after_jazzy = os.environ.get("ROS_DISTRO", "kilted") > "jazzy"
        os.environ[PROFILE_VARIABLES[after_jazzy]] = str(shipped("config") / profile)


def keep_private() -> None:
    """Keeps this process and its children to this machine, in a domain of their own."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ.pop("ROS_STATIC_PEERS", None)
    os.environ["ROS_DOMAIN_ID"] = str(random.SystemRandom().randint(30, 100))
