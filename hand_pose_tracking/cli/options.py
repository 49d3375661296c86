"""Options that several commands share."""

import logging
import math
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError

if TYPE_CHECKING:
    from hand_pose_tracking.datasets.source import Source
    from hand_pose_tracking.evaluation.report import Report
    from hand_pose_tracking.recordings.recording import Recording

Item = TypeVar("Item")

logger = logging.getLogger(__name__)


class Once(Action):
    """Stores an option's value. A second one would silently replace it."""

    def __call__(
        self, parser: ArgumentParser, options: Namespace, value: object, name: str | None = None
    ) -> None:
        given = vars(options).setdefault("_given", set())
        if self.dest in given and getattr(options, self.dest) != value:
            raise InputError(f"{name} is given twice. Give it once.")
        given.add(self.dest)
        setattr(options, self.dest, value)


def positive(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise ArgumentTypeError(f"must be a positive number, not {text}")
    return value


def share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise ArgumentTypeError(f"must be 1 or more, not {text}")
    return value


def progress(items: Iterable[Item], total: int | None = None) -> Iterable[Item]:
    return tqdm(items, total=total, unit="frame", disable=None)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument("--threads", type=count, default=1, help="CPU threads for each network")


def add_input(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument(
        "--mode",
        choices=("hands", "body", "both"),
        help="by default, whatever there are images for",
    )
    group.add_argument(
        "--no-color", dest="color", action="store_false", help="hands use depth alone"
    )
    lens = group.add_mutually_exclusive_group()
    lens.add_argument(
        "--intrinsics",
        nargs=4,
        type=float,
        metavar=("FX", "FY", "CX", "CY"),
        help="of the depth images",
    )
    lens.add_argument(
        "--camera-info", type=Path, metavar="FILE", help="a calibration file for the depth images"
    )
    group.add_argument(
        "--cropped",
        action="store_true",
        help="the images are cut from larger ones: CX and CY may be far from their centre",
    )
    group.add_argument(
        "--depth-lens",
        choices=("auto", "raw", "rectified"),
        default="auto",
        help="use K and D, or P; auto goes by the topic's name",
    )
    group.add_argument(
        "--depth-unit",
        type=positive,
        metavar="METRES",
        help="per count; by default mm for integers, m for floats",
    )
    group.add_argument(
        "--mirrored", action="store_true", help="the images are mirrored: flip them back"
    )
    for stream in ("depth", "color"):
        group.add_argument(
            f"--{stream}-topic", metavar="TOPIC", help="in a bag with several cameras"
        )
        group.add_argument(
            f"--{stream}-info-topic", metavar="TOPIC", help="where it is not beside the images"
        )
    group.add_argument(
        "--fps", type=positive, default=30.0, help="of a folder's images (default: 30)"
    )


def open_input(options: Namespace) -> "Recording":
    from hand_pose_tracking.cameras.calibration import Calibration, Rig
    from hand_pose_tracking.cameras.calibration_files import read_calibration
    from hand_pose_tracking.cameras.settings import LENSES, CameraSettings
    from hand_pose_tracking.recordings.opening import Input

    rig = Rig(Calibration.of_intrinsics(*options.intrinsics)) if options.intrinsics else None
    rig = read_calibration(options.camera_info) if options.camera_info else rig
    unit = options.depth_unit or (rig.depth_unit if rig else None)
    recording = Input(
        options.input,
        calibration=replace(rig.depth, cropped=options.cropped) if rig else None,
        colour_calibration=rig.colour if rig else None,
        depth_to_colour=rig.depth_to_colour if rig else None,
        settings=CameraSettings(unit, options.mirrored, LENSES[options.depth_lens]),
        depth_topic=options.depth_topic,
        colour_topic=options.color_topic,
        depth_info_topic=options.depth_info_topic,
        colour_info_topic=options.color_info_topic,
        rate=options.fps,
        mode=options.mode,
        colour_for_hands=options.color,
    ).open()
    logger.info("Reading %s.", recording.description)
    return recording


def add_data(parser: ArgumentParser, names: str) -> None:
    parser.add_argument("data", metavar="DATA", help=names)
    parser.add_argument("path", nargs="?", help="the data's folder or file")
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--frames", type=count, help="only the first so many")
    parser.add_argument("--seed", type=count, default=1000, help="of a rendered set")
    parser.add_argument("--truth-topic", help="in a bag with several HandArray topics")
    parser.add_argument("--depth-topic", help="in a bag with several cameras")
    parser.add_argument("--subject", type=int, default=0, help="MSRA's test subject")
    add_report(parser)


def source_of(options: Namespace) -> "Source":
    from hand_pose_tracking.datasets.source import Source

    where = (options.data, options.path, options.split, options.frames, options.seed)
    return Source(*where, options.truth_topic, options.depth_topic, options.subject)


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        default=Path("report"),
        help="for report.json and report.html (default: report)",
    )


def publish(report: "Report", folder: Path) -> None:
    print("\n".join(report.text))
    report.write(folder)
    print(f"Wrote {folder / 'report.html'} and report.json.")
