"""Training scenes for `modeep_fast`: which pictures are laid over each other, and their labels.

A scene has a front and a back layer. This module places them; `body_render` draws them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hand_pose_tracking.body.crop import CROP_TORSOS, NECK_IN_CROP, Torso
from hand_pose_tracking.core.skeleton import HIPS, OTHER_SIDE, SHOULDERS
from hand_pose_tracking.training.body_pictures import TORSO_PIXELS, Picture

CROP_PIXELS = 192
USUAL_TORSO, FOCUS = CROP_PIXELS / CROP_TORSOS, NECK_IN_CROP * CROP_PIXELS - 0.5
MOST_PEOPLE = 10
CROWD = 7
"""Where this many people are labelled, COCO leaves more of them out."""
SMALLEST_TORSO = 22
SEARCHING, IN_FRONT, BEHIND, CLOSE_UP = 0.1, 0.08, 0.12, 0.03
"""The shares of scenes with no focus, with two people, and with a hand or a face alone."""
ELSEWHERE = 0.2
"""The share of a completely labelled picture's scenes that look at any place in it."""
FAR = 1e4

Scenes = dict[str, np.ndarray]


class SceneMaker:
    """Has a row for each person, and one for each picture without people."""

    def __init__(self, sets: list[list[Picture]], shares: list[float]) -> None:
        pictures = [picture for each in sets for picture in each]
        self._sizes = np.array([picture.rgb.shape[1::-1] for picture in pictures])
        self._complete = np.array([one.complete and len(one.joints) < CROWD for one in pictures])
        self._torsos = np.array([_torsos(picture) for picture in pictures])
        rows: list[tuple[Any, ...]] = []
        chances, first = [], 0
        for each, share in zip(sets, shares, strict=True):
            known = np.isfinite(np.concatenate([picture.joints for picture in each])).any((0, 2))
            own = [(first + n, known, *row) for n, one in enumerate(each) for row in _rows(one)]
            weights = np.array([row[-1] for row in own])
            rows, first = rows + own, first + len(each)
            chances.append(share * weights / weights.sum())
        self._picture, self._known, self._joints, self._neck, self._size, self._lean, _ = map(
            np.array, zip(*rows, strict=True)
        )
        self._empty = np.isnan(self._joints).all((1, 2))
        self._chances = np.concatenate(chances)

    def __len__(self) -> int:
        return len(self._picture)

    def scenes(self, rng: np.random.Generator, count: int, variety: float) -> Scenes:
        """With no `variety`, they are plain crops of one picture."""

        def chance(share: float) -> np.ndarray:
            return rng.random(count) < share * variety

        meant = self._draw(rng, count, self._chances)
        person = ~self._empty[meant]
        searching = chance(SEARCHING) | (~person & chance(0.25))
        close_up = person & ~searching & chance(CLOSE_UP)
        elsewhere = ~person | (self._complete[self._picture[meant]] & chance(ELSEWHERE))
        focused = ~(searching | close_up | elsewhere)
        behind = focused & chance(BEHIND / (1 - SEARCHING))
        pair = behind | (focused & chance(IN_FRONT / (1 - SEARCHING)))

        # The point `anchor` of the picture comes to lie at `place`, with a torso `size` high.
        spread = variety * np.where(chance(0.15), 0.2, 0.07)
        place = FOCUS + USUAL_TORSO * spread[:, None] * rng.normal(size=(count, 2))
        size = USUAL_TORSO * np.exp(variety * rng.normal(0, 0.17, count))
        anchor = self._neck[meant]
        place[searching] = rng.uniform(10, CROP_PIXELS - 10, (searching.sum(), 2))
        size[searching] = USUAL_TORSO * np.exp(rng.uniform(-0.85, 0.8, searching.sum()))
        part = self._joints[meant, rng.choice([0, 5, 6], count)] + rng.normal(0, 8, (count, 2))
        anchor = np.where(close_up[:, None] & np.isfinite(part), part, anchor)
        size[close_up] *= rng.uniform(3, 5, close_up.sum())
        anchor[elsewhere], zoom = self._anywhere(rng, meant[elsewhere])
        size[elsewhere] = zoom * self._size[meant[elsewhere]]
        first = self._layer(rng, meant, anchor, place, size, variety)

        # The second picture is another person close by, or else what surrounds the first.
        other = np.where(
            pair,
            self._draw(rng, count, self._chances * ~self._empty),
            self._draw(rng, count, self._chances * self._empty),
        )
        anchor, zoom = self._anywhere(rng, other)
        aside = rng.choice([-1, 1], count) * rng.uniform(np.where(behind, 0.35, 0.15), 1.3)
        beside = place + size[:, None] * np.column_stack([aside, rng.normal(0, 0.25, count)])
        its_size = size * np.exp(rng.normal(np.where(behind, 0.08, -0.08), 0.15))
        second = self._layer(
            rng,
            other,
            np.where(pair[:, None], self._neck[other], anchor),
            np.where(pair[:, None], beside, FOCUS),
            np.where(pair, its_size, (zoom + 0.7) * self._size[other]),
            variety,
        )
        unused = ~pair & ~(self._empty[other] & chance(0.6))
        second["to_picture"][unused, :, 2] = second["torsos"][unused, :, :2] = -FAR
        layers = {
            key: np.stack([first[key], second[key]], 1)[
                np.arange(count)[:, None], np.where(behind[:, None], [1, 0], [0, 1])
            ]
            for key in first
        }
        return layers | {
            "meant": behind.astype(int),
            "known": self._known[meant],
            "focused": focused,
            "searching": searching,
            "outline": np.where(pair, np.where(chance(0.25), 2, 1), 0),
            "window": _windows(rng, place, size, chance, close_up | elsewhere),
        }

    @staticmethod
    def _draw(rng: np.random.Generator, count: int, chances: np.ndarray) -> np.ndarray:
        ends = np.cumsum(chances)
        return np.searchsorted(ends, rng.random(count) * ends[-1])

    def _anywhere(self, rng: np.random.Generator, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """A point in each row's picture, and a zoom."""
        points = rng.beta(2.5, (2.5, 3), (len(rows), 2)) * self._sizes[self._picture[rows]]
        return points, np.exp(rng.uniform(-0.7, 0.8, len(rows)))

    def _layer(
        self,
        rng: np.random.Generator,
        rows: np.ndarray,
        anchor: np.ndarray,
        place: np.ndarray,
        size: np.ndarray,
        variety: float,
    ) -> Scenes:
        count, picture, lean = len(rows), self._picture[rows], self._lean[rows]
        # Most gymnasts are stood up: a robot seldom meets people upside down.
        upright = (np.abs(lean) > 0.5) & (rng.random(count) < variety * (0.4 + np.abs(lean) / 4))
        sway = rng.choice([0, 0.25, 0.7], count, p=[0.3, 0.58, 0.12]) * rng.normal(size=count)
        angle, mirror = lean * upright + variety * sway, rng.random(count) < 0.5 * bool(variety)
        scale, stretch = size / self._size[rows], np.exp(variety * rng.normal(0, 0.06, count))
        across, down = np.where(mirror, -scale, scale) * stretch, scale / stretch
        cosine, sine = np.cos(angle), np.sin(angle)
        linear = np.array([[across * cosine, -across * sine], [down * sine, down * cosine]]).T

        def placed(points: np.ndarray) -> np.ndarray:
            return (points - anchor[:, None]) @ linear + place[:, None]

        inverse, torsos = np.linalg.inv(linear).transpose(0, 2, 1), self._torsos[picture]
        joints = self._joints[rows]
        joints[mirror] = joints[mirror][:, OTHER_SIDE]
        inside = ((joints > -1) & (joints < self._sizes[picture, None])).all(2)
        shift = anchor[..., None] - inverse @ place[..., None]
        return {
            "picture": picture,
            "complete": self._complete[picture],
            "to_picture": np.concatenate([inverse, shift], 2),
            "scale": scale,
            "size": size,
            "joints": placed(joints),
            "inside": inside,
            "torsos": np.dstack([placed(torsos[..., :2]), torsos[..., 2] * scale[:, None]]),
        }


def _windows(
    rng: np.random.Generator,
    neck: np.ndarray,
    size: np.ndarray,
    chance: Callable[[float], np.ndarray],
    anywhere: np.ndarray,
) -> np.ndarray:
    """(count, 2, 2): the corners of a camera's view that ends at a chest, an arm or a head."""
    count, size = len(neck), np.where(anywhere, USUAL_TORSO, size)
    ranges = ((0.1, 1.3, 0.07), (0.05, 0.8, 0.06), (0.1, 1.3, 0.07), (0.15, 1.2, 0.22))
    left, top, right, bottom = (
        np.where(chance(share), rng.uniform(least, most, count) * size, FAR)
        for least, most, share in ranges
    )
    return neck[:, None] + np.array([[-left, -top], [right, bottom]]).transpose(2, 0, 1)


def _rows(picture: Picture) -> list[tuple[np.ndarray, np.ndarray, float, float, float]]:
    """Each person's joints, neck, size, lean and weight."""
    rows = []
    for joints in picture.joints:
        if (torso := Torso.of_joints(joints)) and torso.size > SMALLEST_TORSO:
            spine = np.nan_to_num(joints[HIPS].mean(0) - torso.neck)
            lean, (left, right) = np.arctan2(*spine), joints[SHOULDERS, 0]
            # Photographers prefer faces, so backs are drawn more often.
            weight = (2 if left < right and abs(lean) < 0.7 else 1) * min(torso.size / 40, 1)
            rows.append((joints, torso.neck, torso.size, lean, weight))
    nobody = np.full((9, 2), np.nan), np.zeros(2), TORSO_PIXELS, 0.0, 0.7
    return rows or [nobody] * picture.complete


def _torsos(picture: Picture) -> np.ndarray:
    """Column, row and size of the largest. The size is 0 where one shoulder has no label."""
    torsos: list[tuple[float, ...]] = [(-FAR, -FAR, -1.0)] * MOST_PEOPLE
    for joints in picture.joints:
        shoulders = joints[SHOULDERS][np.isfinite(joints[SHOULDERS, 0])]
        if len(shoulders):
            torsos.append((*shoulders.mean(0), getattr(Torso.of_joints(joints), "size", 0)))
    return np.array(sorted(torsos, key=lambda torso: -torso[2])[:MOST_PEOPLE])
