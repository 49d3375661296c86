"""Drawn things with a head and shoulders, such as vases, lamps and skittles, that are nobody."""

import cv2
import numpy as np

WIDTH, HEIGHT = 288, 216


def shapes_on(background: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A few of them, before this picture or before a plain wall of its colours."""
    if rng.random() < 0.6:
        background = cv2.resize(background, (2, 3), interpolation=cv2.INTER_AREA)
    image = cv2.resize(background, (WIDTH, HEIGHT)).astype(float)
    y, x = np.indices((HEIGHT, WIDTH))
    for column in np.linspace(0, WIDTH, rng.integers(4, 7))[1:-1]:
        height = rng.uniform(0.35, 1.1) * HEIGHT
        down = (y[:, 0] - rng.uniform(0.05, 0.4) * HEIGHT) / height
        head, neck = np.cumsum([rng.uniform(0.05, 0.22), rng.uniform(0.01, 0.15)])
        shoulders, body = neck + rng.uniform(0.03, 0.2), rng.uniform(0.08, 0.24) * height
        top = rng.uniform(0.3, 0.8)
        radii = [
            top * rng.random(),
            top,
            top * rng.uniform(0.5, 1),
            0.4,
            1,
            *rng.uniform(0.7, 1.2, 2),
        ]
        rows = [0, head / 2, head, neck, shoulders, (1 + shoulders) / 2, 1]
        radius = cv2.blur(body * np.interp(down, rows, radii), (1, 7)).reshape(-1, 1)
        across = (x - column - rng.normal(0, 8)) / (radius + 0.1)
        cover = (radius * (1 - np.abs(across))).clip(0, 1) * ((down > 0) & (down < 1))[:, None]
        colours = rng.uniform(0, 230, (4, 1)) + rng.normal(0, 45, (4, 3)) * rng.random((4, 1))
        bands = np.searchsorted([head, *np.sort(rng.uniform(shoulders, 1, 2))], down)
        paint = colours[np.array([0, 1, rng.choice([1, 2]), 1])[bands]][:, None]
        gleam = rng.uniform(0, 110) * np.exp(-((across - rng.uniform(-0.6, 0.6)) ** 2) * 40)
        shade = 1 - rng.uniform(0, 0.6) * across.clip(-1, 1) ** 2
        cover = cover * min(rng.uniform(0.4, 1.8), 1)
        image += cover[..., None] * (paint * shade[..., None] + gleam[..., None] - image)
    return image.clip(0, 255).astype(np.uint8)
