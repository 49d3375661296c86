"""Wilson's run-length and variable-length coding of depth, as in `compressedDepth`."""

import numpy as np
from numba import njit

from hand_pose_tracking.core.errors import InputError


def decode_rvl(stream: np.ndarray, width: int, height: int) -> np.ndarray:
    pixels = np.zeros(width * height, np.uint16)
    words = np.frombuffer(stream[: len(stream) // 4 * 4].tobytes(), "<u4")
    if not _decode(words, pixels):
        raise InputError("The RVL depth stream is damaged or cut off. Check its source.")
    return pixels.reshape(height, width)


@njit(cache=True)
def _decode(words: np.ndarray, pixels: np.ndarray) -> bool:
    """The stream repeats: a count of zeros, a count of other pixels, their zigzag differences."""
    done = previous = value = shift = 0
    left = -1  # -1 before a count of zeros, 0 before a count of others, then those still to come
    for word in words:
        for place in range(28, -4, -4):
            nibble = (int(word) >> place) & 15
            value |= (nibble & 7) << shift
            shift += 3
            if shift > 33:
                return False
            if nibble & 8:
                continue
            if left > 0:
                previous += (value >> 1) ^ -(value & 1)
                pixels[done] = previous & 0xFFFF
                done, left = done + 1, left - 1 if left > 1 else -1
            elif done + value > len(pixels):
                return False
            elif left < 0:
                done, left = done + value, 0
            else:
                left = value if value else -1
            if done == len(pixels):
                return True
            value = shift = 0
    return False
