"""Train a model from a recipe, or go on from its checkpoint, and export it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="a YAML file, a name in config/recipes, or a checkpoint"
    )
    parser.add_argument(
        "changes", nargs="*", metavar="KEY=VALUE", help="such as minutes=30 or data.path=DIR"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="default: runs/RECIPE")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")


def run(options: Namespace) -> None:
    from hand_pose_tracking.training.loop import train
    from hand_pose_tracking.training.recipe import read_recipe

    path = Path(options.recipe)
    folder = options.output or (
        path.parent if path.suffix == ".safetensors" else Path("runs", path.stem)
    )
    print(f"Wrote {train(read_recipe(options.recipe, options.changes), folder, options.device)}.")
