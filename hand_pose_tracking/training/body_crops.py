"""Varied crops of single people with any motion feature, as MoDeep is trained on."""

import math
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_tracking.body.crop import CROP_TORSOS, Torso, moved, planes, spot
from hand_pose_tracking.body.motion import MotionMeter, motion_feature
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import shrink
from hand_pose_tracking.core.skeleton import HIPS, OTHER_SIDE
from hand_pose_tracking.datasets.bodies import people_of
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.training.body_data import BodyTask
from hand_pose_tracking.training.recipe import Recipe


@dataclass(frozen=True)
class Person:
    rgb: np.ndarray
    motion: np.ndarray | None
    joints: np.ndarray
    torso: Torso


class CropTask(BodyTask):
    def __init__(self, recipe: Recipe, crop_pixels: int) -> None:
        super().__init__(recipe, crop_pixels)
        self.sets = [self._load(source, every) for source, _, every in self.sources]
        self._shares = [share for _, share, _ in self.sources]
        self._validation = self._load(recipe.validation) if recipe.validation else []
        self.examples = sum(map(len, self.sets))

    def _load(self, source: Source, every: int = 1) -> list[Person]:
        settings = self.settings.motion
        people: list[Person] = []
        meter = MotionMeter(settings)
        images = islice(people_of(source, settings.offset), None, None, every)
        for image in tqdm(images, source.name, unit="image", disable=None):
            found = [(j, t) for j, t in zip(image.joints, image.torsos(), strict=True) if t]
            if not found:
                continue
            # No larger than the crops will need. Some stay sharp, for close-ups.
            scale = min(1.25 * self.pixels / CROP_TORSOS / min(t.size for _, t in found), 1)
            scale = scale if len(people) % 3 else min(3 * scale, 1)
            height, width = image.rgb.shape[:2]
            rgb = shrink(image.rgb, (max(round(width * scale), 1), max(round(height * scale), 1)))
            motion = None
            if image.other is not None or not settings.uses_flow:
                measured = meter.between(image.rgb, image.other)
                motion = motion_feature(settings.feature, image.rgb, measured).astype(np.float16)
            labels = [(joints + 0.5) * scale - 0.5 for joints, _ in found]
            for joints, (_, torso) in zip(labels, found, strict=True):
                scaled = Torso((torso.neck + 0.5) * scale - 0.5, torso.size * scale)
                people.append(Person(rgb, motion, joints, scaled))
        if not people:
            raise InputError(
                f"{source.path} has nobody with labelled shoulders in '{source.split}'."
            )
        return people

    def someone(self, rng: np.random.Generator, *, validation: bool) -> Person:
        people = (
            self._validation
            if validation
            else self.sets[rng.choice(len(self.sets), p=self._shares)]
        )
        return people[rng.integers(len(people))]

    def crop(
        self,
        rng: np.random.Generator,
        person: Person,
        *,
        validation: bool,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Planes around a person, the joints there, and which are in view."""
        torso, variety = person.torso, 0 if validation else self.settings.variety
        mirror, angle, rgb = not validation and rng.random() < 0.5, 0.0, person.rgb
        if not validation:
            neck = torso.neck + torso.size * rng.normal(0, 0.03 + 0.04 * variety, 2)
            torso = Torso(neck, torso.size * math.exp(rng.normal(0, 0.1 + 0.06 * variety)))
            spine = person.joints[HIPS].mean(0) - person.torso.neck
            lean = math.atan2(*spine) if np.isfinite(spine).all() else 0.0
            # Gymnasts are stood up: a robot seldom meets people upside down.
            angle = lean * (abs(lean) > 0.5) + variety * rng.normal(0, 0.28) * (rng.random() < 0.7)
        height, width = rgb.shape[:2]
        if rng.random() < 0.15 * variety:  # a desk webcam's view ends at the chest
            height = min(
                max(int(person.torso.neck[1] + person.torso.size * rng.uniform(0.25, 0.9)), 8),
                height,
            )
        motion = np.zeros((2, 2, self.options["motion_channels"]), np.float32)
        if person.motion is not None and (validation or rng.random() >= self.settings.still):
            motion = person.motion[: max(len(person.motion) * height // len(rgb), 1)].astype(
                np.float32
            )
        rgb = _recoloured(rng, rgb[:height]) if variety else rgb[:height]
        transform = torso.to_crop(self.pixels, angle, mirror=mirror)
        result = planes(
            rgb,
            motion,
            transform,
            (self.pixels, self.pixels),
            focus=spot(self.pixels),
        )
        while rng.random() < 0.4 * variety:
            side = int(self.pixels * rng.uniform(0.06, 0.22))
            top, left, row, column = rng.integers(self.pixels // 8, self.pixels - side, 4)
            result[:3, top : top + side, left : left + side] = result[
                :3, row : row + side, column : column + side
            ]
        joints = person.joints[OTHER_SIDE] if mirror else person.joints
        placed = moved(transform, joints)
        inside = (joints > -1) & (joints < (width, height)) & (placed > -1) & (placed < self.pixels)
        return result, placed, np.asarray(inside.all(1))


def _recoloured(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    saturation = rng.uniform(0.5, 1.4) * (rng.random() > 0.08)
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.03, (3, 3))
    curve = (np.arange(256) / 255) ** math.exp(rng.normal(-0.1, 0.3)) * 255 * rng.uniform(0.7, 1.3)
    return cv2.LUT(cv2.transform(rgb, mix), curve.clip(0, 255).astype(np.uint8))
