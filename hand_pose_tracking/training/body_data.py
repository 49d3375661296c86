"""What the body tasks share: people held in memory with their motion, and varied crops of them."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from hand_pose_tracking.body.motion import CHANNELS, MotionMeter, MotionSettings, motion_feature
from hand_pose_tracking.body.view import CROP_TORSOS, Torso, moved, planes, spot
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import shrink
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.core.skeleton import HIPS, OTHER_SIDE, UPPER_BODY
from hand_pose_tracking.datasets.bodies import people_of
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task


@dataclass(frozen=True)
class Settings:
    motion: MotionSettings = field(default_factory=MotionSettings)
    also: list[dict[str, Any]] = field(default_factory=list)
    """More data sets, each with the `share` of a batch that it fills."""
    still: float = 0.0
    """The share of examples whose motion is taken away, as in a first frame."""
    variety: float = 0.0
    """From 0, the paper's flips and scaling alone, to 1: turns, colours, occlusion and cut-offs."""
    nobody: Source | None = None
    """Pictures without people, in which `modeep_fast` learns from the mistakes of its `init`."""
    imagenet: bool = False
    """Whether `modeep_fast` starts from ImageNet weights, which are downloaded."""


@dataclass(frozen=True)
class Person:
    rgb: np.ndarray
    motion: np.ndarray | None
    joints: np.ndarray
    torso: Torso
    everybody: list[Torso]
    """The torsos, by their joints, of all who are labelled in the image."""


class BodyTask(Task):
    def __init__(self, recipe: Recipe, crop_pixels: int) -> None:
        self.settings = settings = fill(Settings, recipe.task, "task")
        self.pixels = crop_pixels
        self.options = recipe.options | {"motion_channels": CHANNELS[settings.motion.feature]}
        self.network = build(recipe.network, self.options)
        self.skeleton = UPPER_BODY.name
        self.preprocessing = {"crop_pixels": crop_pixels, "motion": asdict(settings.motion)}
        more = [{key: v for key, v in entry.items() if key != "share"} for entry in settings.also]
        shares = [float(entry.get("share", 1 / (len(more) + 1))) for entry in settings.also]
        if sum(shares) >= 1 or min(shares, default=1) <= 0:
            raise InputError("task.also: the shares must be positive and add up to less than 1.")
        self._shares = [1 - sum(shares), *shares]
        sources = [recipe.data, *(fill(Source, entry, "task.also") for entry in more)]
        self.sets = [self._load(source) for source in sources]
        self._validation = self._load(recipe.validation) if recipe.validation else []
        self.examples = sum(map(len, self.sets))

    def _load(self, source: Source) -> list[Person]:
        settings = self.settings.motion
        people: list[Person] = []
        meter = MotionMeter(settings)
        for image in tqdm(
            people_of(source, settings.offset), source.name, unit="image", disable=None
        ):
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
            everybody = [torso for joints in labels if (torso := Torso.of_joints(joints))]
            for joints, (_, torso) in zip(labels, found, strict=True):
                scaled = Torso((torso.neck + 0.5) * scale - 0.5, torso.size * scale)
                people.append(Person(rgb, motion, joints, scaled, everybody))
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
        torso: Torso,
        *,
        validation: bool,
        focus: bool = True,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Planes around a torso; the transform to them; the joints there, and which are in view."""
        variety = 0 if validation else self.settings.variety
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
            focus=spot(self.pixels) if focus else None,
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
        return result, transform, placed, np.asarray(inside.all(1))


def _recoloured(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    saturation = rng.uniform(0.5, 1.4) * (rng.random() > 0.08)
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.03, (3, 3))
    curve = (np.arange(256) / 255) ** math.exp(rng.normal(-0.1, 0.3)) * 255 * rng.uniform(0.7, 1.3)
    return cv2.LUT(cv2.transform(rgb, mix), curve.clip(0, 255).astype(np.uint8))
