"""Packs the data sets of a `modeep_fast` recipe, to train on a machine that does not have them.

    python tools/pack_bodies.py RECIPE FOLDER [QUALITY]

FOLDER gets a file for each set, and recipe.yaml, which reads those. QUALITY is WebP's.
"""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import yaml

from hand_pose_tracking.core.settings import fill
from hand_pose_tracking.datasets.source import Source
from hand_pose_tracking.training.body_data import Settings, sources_of
from hand_pose_tracking.training.body_pictures import pack, pictures_of
from hand_pose_tracking.training.recipe import read_recipe


def main(name: str, folder: str, quality: str = "75") -> None:
    recipe = read_recipe(name, [])
    settings = fill(Settings, recipe.task, "task")
    Path(folder).mkdir(parents=True, exist_ok=True)

    def packed(label: object, source: Source, every: int = 1) -> dict[str, Any]:
        path = Path(folder, f"{label}_{source.name}.npz")
        pack(pictures_of(source, settings.motion, every), path, int(quality))
        return asdict(replace(source, path=str(path)))

    data, *also = (
        packed(number, source, every) | ({"share": share} if number else {})
        for number, (source, share, every) in enumerate(sources_of(recipe.data, settings))
    )
    changed = {"data": data, "task": recipe.task | {"also": also, "nobody": None}}
    if recipe.validation:
        changed["validation"] = packed("validation", recipe.validation)
    Path(folder, "recipe.yaml").write_text(yaml.safe_dump(asdict(recipe) | changed))


if __name__ == "__main__":
    main(*sys.argv[1:])
