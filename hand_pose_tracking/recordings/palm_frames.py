"""The names of the palms' TF frames, for the tracker node and for bags."""

from collections.abc import Collection, Iterable
from itertools import count

from hand_pose_tracking.hands.hand import Hand


def first_palm(side: str) -> str:
    """The root link of that side's hand URDF. Its hand is the one whose joint states go out."""
    return f"{side}_palm"


class PalmFrames:
    """Frames are named by side, not by id: TF never forgets a frame, and ids grow without end."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[str, str]] = {}

    def update(self, hands: Iterable[Hand], living: Collection[int]) -> dict[int, str]:
        """Each hand's frame by its id. A hand that is covered keeps its own while its id lives."""
        sides = {hand.id: hand.side for hand in hands}
        self._held = {
            id_: (side, name)
            for id_, (side, name) in self._held.items()
            if sides.get(id_, side if id_ in living else None) == side
        }
        for id_ in sorted(sides.keys() - self._held.keys()):
            first, taken = first_palm(sides[id_]), {name for _, name in self._held.values()}
            names = (first if number == 1 else f"{first}_{number}" for number in count(1))
            self._held[id_] = sides[id_], next(name for name in names if name not in taken)
        return {id_: self._held[id_][1] for id_ in sides}
