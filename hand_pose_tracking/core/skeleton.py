"""Joint names and bones, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

FINGERS = ("thumb", "index", "middle", "ring", "little")
PART_COLOURS = {
    "palm": (235, 235, 235),
    "thumb": (255, 82, 82),
    "index": (255, 200, 40),
    "middle": (70, 220, 100),
    "ring": (60, 170, 255),
    "little": (215, 110, 255),
    "left": (60, 170, 255),
    "right": (255, 140, 40),
}


@dataclass(frozen=True)
class Skeleton:
    """A joint of a finger or of one side is named `<finger>_<joint>` or `<side>_<joint>`."""

    name: str
    joints: tuple[str, ...]
    root: int
    fingers: tuple[tuple[int, ...], ...]
    """Each finger's joints from base to tip, thumb first."""
    links: tuple[tuple[int, int], ...] = ()
    """Bones that belong to no finger. Joints without any bone hang from the root."""

    @cached_property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """Pairs of parent and child."""
        chains = [bone for finger in self.fingers for bone in pairwise((self.root, *finger))]
        chains += self.links
        on_chains = {self.root, *(child for _, child in chains)}
        return (*chains, *((self.root, j) for j in range(len(self.joints)) if j not in on_chains))

    @cached_property
    def landmarks(self) -> list[int] | None:
        """The joints in MediaPipe's order, or None if some of those are missing."""
        order = [self.root, *(joint for finger in self.fingers for joint in finger)]
        return order if len(order) == 21 else None

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """Each joint's finger or side, or else "palm"."""
        prefixes = (name.split("_")[0] for name in self.joints)
        return tuple(prefix if prefix in PART_COLOURS else "palm" for prefix in prefixes)


def _named(fingers: Sequence[str], joints: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{finger}_{joint}" for finger in fingers for joint in joints)


def _runs(starts: Sequence[int], length: int) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(range(start, start + length)) for start in starts)


_THUMB = _named(["thumb"], ["cmc", "mcp", "ip", "tip"])
_FOUR_FINGERS = _named(FINGERS[1:], ["mcp", "pip", "dip", "tip"])

MEDIAPIPE = Skeleton("mediapipe", ("wrist", *_THUMB, *_FOUR_FINGERS), 0, _runs(range(1, 21, 4), 4))
MSRA = Skeleton("msra", ("wrist", *_FOUR_FINGERS, *_THUMB), 0, _runs([17, 1, 5, 9, 13], 4))
ICVL = Skeleton(
    "icvl", ("palm", *_named(FINGERS, ["root", "middle", "tip"])), 0, _runs(range(1, 16, 3), 3)
)
NYU = Skeleton(
    "nyu",
    (
        *_named(FINGERS[:0:-1], ["tip", "middle"]),
        *_named(["thumb"], ["tip", "middle", "root"]),
        "wrist_ulnar",
        "wrist_radial",
        "palm",
    ),
    13,
    ((10, 9, 8), (7, 6), (5, 4), (3, 2), (1, 0)),
)
SKELETONS = {skeleton.name: skeleton for skeleton in (MEDIAPIPE, NYU, ICVL, MSRA)}
"""The hands'."""

UPPER_BODY = Skeleton(
    "upper_body",
    (
        "nose",
        *(f"{s}_{j}" for j in ("shoulder", "elbow", "wrist", "hip") for s in ("left", "right")),
    ),
    0,
    (),
    ((0, 1), (0, 2), (1, 2), (1, 3), (3, 5), (2, 4), (4, 6), (1, 7), (2, 8), (7, 8)),
)
SHOULDERS, ELBOWS, WRISTS, HIPS = (slice(left, left + 2) for left in (1, 3, 5, 7))
OTHER_SIDE = [0, 2, 1, 4, 3, 6, 5, 8, 7]
