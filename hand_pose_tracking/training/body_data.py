"""What the body tasks share: their settings, network and data sets."""

from dataclasses import asdict, dataclass, field
from typing import Any

from hand_pose_tracking.body.motion import CHANNELS, MotionSettings
from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.core.skeleton import UPPER_BODY
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.networks.catalogue import build
from hand_pose_tracking.training.recipe import Recipe
from hand_pose_tracking.training.task import Task

NOBODY_SHARE = 0.08


@dataclass(frozen=True)
class Settings:
    motion: MotionSettings = field(default_factory=MotionSettings)
    also: list[dict[str, Any]] = field(default_factory=list)
    """More data sets, each with the `share` of a batch that it fills, and `every` to thin it."""
    still: float = 0.0
    """The share of examples whose motion is taken away, as in a first frame."""
    variety: float = 0.0
    """From 0, the paper's flips and scaling alone, to 1: turns, colours, occlusion and cut-offs."""
    nobody: Source | None = None
    """Pictures without people, for `modeep_fast`."""
    imagenet: bool = False
    """Whether the trunk `mobilenet` starts from ImageNet weights, which are downloaded."""
    blazepose: str | None = None
    """MediaPipe's pose_landmark_full.tflite, from which the trunk `blazepose` starts."""


class BodyTask(Task):
    def __init__(self, recipe: Recipe, crop_pixels: int) -> None:
        self.settings = settings = fill(Settings, recipe.task, "task")
        self.pixels = crop_pixels
        self.options = recipe.options | {"motion_channels": CHANNELS[settings.motion.feature]}
        self.network = build(recipe.network, self.options)
        self.skeleton = UPPER_BODY.name
        self.preprocessing = {"crop_pixels": crop_pixels, "motion": asdict(settings.motion)}
        self.sources = sources_of(recipe.data, settings)


def sources_of(data: Source, settings: Settings) -> list[tuple[Source, float, int]]:
    """Each data set, its share of a batch, and one in how many of its images are used."""
    more = []
    for entry in map(dict, settings.also):
        share, every = entry.pop("share", 1 / (len(settings.also) + 1)), entry.pop("every", 1)
        more.append((fill(Source, entry, "task.also"), float(share), max(int(every), 1)))
    if settings.nobody:
        more.append((settings.nobody, NOBODY_SHARE, 1))
    shares = [share for _, share, _ in more]
    if sum(shares) >= 1 or min(shares, default=1) <= 0:
        raise InputError("task.also: the shares must be positive and add up to less than 1.")
    return [(data, 1 - sum(shares), 1), *more]
