"""What structured-light, stereo and time-of-flight sensors do to exact depth."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numba import njit

from hand_pose_tracking.core.errors import unknown

KINDS = ("structured_light", "stereo", "time_of_flight")
EDGE = 0.03
"""A larger step in metres between neighbouring pixels is an outline, not a slope."""


@dataclass(frozen=True)
class Sensor:
    """Lengths are metres at the hand, so that a sensor looks alike at every rendered resolution."""

    baseline: float = 0.0
    """Projector to camera, signed. What the projector cannot reach lies in shadow."""
    ragged: float = 0.0
    """How far outlines wander."""
    grain: float = 0.008
    """The size of that wandering, and of the other smooth noise."""
    fatten: float = 0.0
    """How far near surfaces grow. Negative: how far their outlines go missing."""
    webbing: float = 0.0
    """The widest gap between fingers that gets filled."""
    blur: float = 0.0
    melt: float = 0.0
    """The step in depth across which the blur still joins two surfaces."""
    flying: float = 0.0
    """The share of outline pixels that land between the near and the far surface."""
    steepest: float = 100.0
    """The slope from which a surface returns nothing."""
    holes: float = 0.0
    """How many deviations the smooth noise is lifted towards dropping a patch."""
    waves: float = 0.0
    speckle: float = 0.0
    swell: float = 0.0
    """Noise as wide as a hand."""
    step: float = 0.0
    """Quantisation at one metre. It grows with the square of the depth."""
    reach: float = 8.0

    @classmethod
    def random(cls, rng: np.random.Generator, distance: float, kind: str | None = None) -> "Sensor":
        """A sensor of this kind, or of any, for a hand `distance` metres away."""
        kind = kind or KINDS[rng.choice(3, p=[0.42, 0.37, 0.21])]
        if kind not in KINDS:
            raise unknown("sensor", kind, KINDS)
        between, rough = rng.uniform, min(0.45 + 0.7 * distance, 1.3) * rng.uniform(0.2, 1) / 1000
        holes = float(rng.choice([0, between(0.5, 1.7)], p=[0.65, 0.35]))
        reach = float(rng.choice([8, distance + between(0.3, 1)], p=[0.75, 0.25]))
        if kind == "time_of_flight":
            return cls(
                ragged=0.5 * rough,
                fatten=between(-0.003, 0.002),
                blur=between(0, 0.003),
                flying=between(0.1, 1),
                steepest=between(3, 12),
                holes=holes / 2,
                waves=1.5 * rough,
                speckle=between(1, 3.5) * rough,
                reach=reach,
            )
        stereo = kind == "stereo"
        if stereo and rng.random() < 0.6:
            # Matching windows of many pixels melt fingers into each other and into what they touch.
            window = 0.012 * distance * np.exp(between(-0.9, 0.55))
            return cls(
                baseline=rng.choice([-1, 1]) * between(0.01, 0.06),
                ragged=between(0.8, 2.2) * rough,
                grain=between(0.006, 0.018),
                fatten=between(-0.1, 0.45) * window,
                webbing=between(0, 2) * window,
                blur=between(0.35, 0.9) * window,
                melt=between(0.008, 0.02) + between(0.3, 1.5) * window,
                flying=between(0, 0.2),
                steepest=between(4, 12),
                holes=float(rng.choice([0, between(0.8, 2.2)], p=[0.55, 0.45])),
                waves=between(0.05, 0.2) * window,
                speckle=0.4 * rough,
                swell=between(0, 0.25) * window,
                step=between(0, 0.002),
                reach=reach,
            )
        return cls(
            baseline=rng.choice([-1, 1]) * between(0.015, 0.08),
            ragged=between(1.2, 2.6) * rough,
            grain=between(0.008, 0.02) if stereo else between(0.004, 0.009),
            fatten=between(-0.001, 0.0035) if stereo else between(-0.003, 0.003),
            webbing=between(0, 16) * rough,
            blur=between(1, 7) * rough,
            flying=between(0, 0.5) if stereo else 0,
            steepest=between(2.5, 10),
            holes=holes,
            waves=between(1, 3.5 if stereo else 1.6) * rough,
            speckle=0.6 * rough,
            step=between(0, 0.0032),
            reach=reach,
        )

    def measure(
        self, rng: np.random.Generator, exact: np.ndarray, focal: float, distance: float
    ) -> np.ndarray:
        """uint16 millimetres, 0 where invalid, from `Scene.render` with a hand at `distance`."""
        pixel, (height, width) = distance / focal, exact.shape

        def noise(grain: float) -> np.ndarray:
            size = max(grain / pixel, 1)
            rows, columns = int(height / size) + 2, int(width / size) + 2
            table = _normal_table(max(rows * columns, 2**17).bit_length())
            start = rng.integers(len(table) - rows * columns)
            coarse = table[start : start + rows * columns].reshape(rows, columns)
            return coarse[:height, :width] if size == 1 else cv2.resize(coarse, (width, height))

        def disc(diameter: float) -> np.ndarray:
            # Rounded at random, so that lengths under a pixel act on some frames.
            return _disc(int(diameter / pixel / 2 + rng.random()))

        depth = cv2.erode(exact, disc(2 * self.fatten)) if self.fatten > 0 else exact
        if self.webbing:
            depth = cv2.morphologyEx(depth, cv2.MORPH_OPEN, disc(self.webbing))
        if self.blur > pixel / 3 and self.melt:
            depth = _melted(depth, self.blur / pixel, self.melt)
        elif self.blur > pixel / 3:
            blurred = cv2.GaussianBlur(
                np.minimum(depth, float(distance) + 1), (0, 0), self.blur / pixel
            )
            near = _nearness(depth, blurred)
            depth = depth + near * (blurred - depth)
        if self.swell:
            depth = depth + noise(0.05) * np.float32(self.swell)
        lost = noise(0.012) > 3.9 - self.holes if self.holes else np.zeros(exact.shape, bool)
        if self.fatten < 0:
            lost |= cv2.dilate(depth, disc(-2 * self.fatten)) - depth > EDGE
        depth = _surface_faults(
            depth, lost, noise(0), focal, self.baseline, self.steepest, self.flying
        )
        return _read_out(
            depth,
            noise(self.grain) * np.float32(1.4 * self.ragged / pixel),
            noise(self.grain) * np.float32(1.4 * self.ragged / pixel),
            noise(2 * self.grain) * np.float32(self.waves) + noise(0) * np.float32(self.speckle),
            distance,
            self.step,
            self.reach,
        )


TYPICAL = Sensor(
    baseline=0.05,
    ragged=0.001,
    webbing=0.003,
    blur=0.002,
    steepest=6,
    waves=0.0007,
    speckle=0.0004,
    step=0.0028,
)
"""A structured-light sensor of the first Kinect's kind."""


@cache
def _normal_table(bits: int) -> np.ndarray:
    """Noise to take slices of, which is far cheaper than drawing it anew."""
    return np.random.default_rng(0).standard_normal(2 ** (bits + 1), np.float32)


@cache
def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _nearness(depth: np.ndarray, blurred: np.ndarray) -> np.ndarray:
    """1 within a surface, falling to 0 where a blur has mixed in another one."""
    return np.clip(2 - cv2.absdiff(depth, blurred) * np.float32(100), 0, 1)


def _melted(depth: np.ndarray, blur: float, melt: float) -> np.ndarray:
    """A bilateral filter, along the rows and then along the columns."""
    reach = int(2 * blur) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / blur) ** 2).astype(np.float32)
    for _ in range(2):
        depth = cv2.transpose(_bilateral_down(depth, weights, np.float32(1 / (3 * melt) ** 2)))
    return depth


@njit(cache=True, fastmath=True, error_model="numpy")
def _bilateral_down(depth: np.ndarray, weights: np.ndarray, steepness: np.float32) -> np.ndarray:
    height, width = depth.shape
    sums, totals = np.zeros_like(depth), np.zeros_like(depth)
    for row in range(height):
        for tap in range(len(weights)):
            other = min(max(row + tap - len(weights) // 2, 0), height - 1)
            for column in range(width):
                step = depth[other, column] - depth[row, column]
                likeness = max(np.float32(1) - step * step * steepness, np.float32(0))
                sums[row, column] += weights[tap] * likeness * step
                totals[row, column] += weights[tap] * likeness
    return depth + sums / totals


@njit(cache=True, fastmath=True, error_model="numpy")
def _surface_faults(
    depth: np.ndarray,
    lost: np.ndarray,
    noise: np.ndarray,
    focal: float,
    baseline: float,
    steepest: float,
    flying: float,
) -> np.ndarray:
    """Shadows, missing slopes and flying pixels."""
    height, width = depth.shape
    result = np.zeros_like(depth)
    for row in range(height):
        above, below, lit_to = max(row - 1, 0), min(row + 1, height - 1), -1e9
        for step in range(width):
            column = step if baseline >= 0 else width - 1 - step
            z = depth[row, column]
            projected = step + focal * abs(baseline) / z
            shadowed, lit_to = projected < lit_to - 0.5, max(lit_to, projected)
            if shadowed or lost[row, column]:
                continue
            left, right = depth[row, max(column - 1, 0)], depth[row, min(column + 1, width - 1)]
            up, down, chance = depth[above, column], depth[below, column], noise[row, column]
            slope = max(min(abs(z - left), abs(z - right)), min(abs(z - up), abs(z - down)))
            if slope * focal > z * steepest * (1 + 0.25 * chance):
                continue
            nearest = min(left, right, up, down)
            if z - nearest > EDGE / 2 and abs(chance) < 1.5 * flying:
                # The near surface returns more light, so most land close behind it.
                share = (abs(chance) / (1.5 * flying)) ** 2
                z = nearest + share * min(z - nearest, 0.15) if share < 0.7 else 0.0
            result[row, column] = z
    return result


@njit(cache=True, fastmath=True, error_model="numpy")
def _read_out(
    depth: np.ndarray,
    shift_x: np.ndarray,
    shift_y: np.ndarray,
    axial: np.ndarray,
    distance: float,
    step: float,
    reach: float,
) -> np.ndarray:
    """Lateral and axial noise, then quantisation of disparity and of depth."""
    height, width = depth.shape
    result = np.zeros(depth.shape, np.uint16)
    for row in range(height):
        for column in range(width):
            source_row = min(max(int(row + shift_y[row, column] + 0.5), 0), height - 1)
            source_column = min(max(int(column + shift_x[row, column] + 0.5), 0), width - 1)
            z = depth[source_row, source_column]
            if 0 < z < reach:
                z += axial[row, column] * min(z / distance, 4.0)
                if step > 0:
                    z = 1 / (step * np.floor(1 / (z * step) + 0.5))
                result[row, column] = int(z * 1000 + 0.5)
    return result
