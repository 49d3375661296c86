"""Points the ROS wheels' CMake files at this Python and numpy, instead of their builder's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

for path in Path(sys.prefix, "share").glob("*/cmake/*.cmake"):
    text = path.read_text()
    repaired = re.sub(r'[^";]*cp3\d+-cp3\d+[^";]*numpy[^";]*', np.get_include(), text)
    repaired = re.sub(r'[^";]*cp3\d+-cp3\d+/include[^";]*', sysconfig.get_path("include"), repaired)
    if repaired != text:
        path.write_text(repaired)
