"""Times dex-retargeting 0.5.0. It is run as a script, by a Python that has it."""

import json
import sys
import time
from pathlib import Path

import dex_retargeting
import numpy as np
from dex_retargeting.retargeting_config import RetargetingConfig

if __name__ == "__main__":
    request = json.load(sys.stdin)
    shipped = Path(dex_retargeting.__file__).parent / "configs" / "teleop"
    configuration = shipped / f"{Path(request['urdf']).stem}.yml"
    peer = RetargetingConfig.load_from_file(configuration, {"urdf_path": request["urdf"]}).build()
    origins, ends = peer.optimizer.target_link_human_indices
    vectors = [joints[ends] - joints[origins] for joints in np.array(request["joints"])]
    peer.retarget(vectors[0])  # torch's first call is slow
    began = time.thread_time()
    positions = [peer.retarget(frame).tolist() for frame in vectors]
    milliseconds = 1000 * (time.thread_time() - began) / len(vectors)
    named = [dict(zip(peer.joint_names, row, strict=True)) for row in positions]
    print(json.dumps({"positions": named, "cpu_ms": milliseconds}))
