"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

if TYPE_CHECKING:
    from hand_pose_tracking.datasets.source import Source
    from hand_pose_tracking.evaluation.report import Report
    from hand_pose_tracking.recordings.recording import Recording

Item = TypeVar("Item")


def positive(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise ArgumentTypeError(f"must be a positive number, not {text}")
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
    parser.add_argument(
        "--mode",
        choices=("hands", "body", "both"),
        help="by default, whatever there are images for",
    )
    lens = parser.add_mutually_exclusive_group()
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
    parser.add_argument(
        "--depth-lens",
        choices=("auto", "raw", "rectified"),
        default="auto",
        help="use K and D, or P; auto goes by the topic's name",
    )
    parser.add_argument(
        "--depth-unit",
        type=positive,
        metavar="METRES",
        help="per count; by default mm for integers, m for floats",
    )
    parser.add_argument(
        "--mirrored", action="store_true", help="the images are mirrored: flip them back"
    )
    parser.add_argument("--depth-topic", help="in a bag with several cameras")
    parser.add_argument("--color-topic", help="in a bag with several cameras")
    parser.add_argument(
        "--fps", type=positive, default=30.0, help="of a folder's images (default: 30)"
    )


def open_input(options: Namespace) -> "Recording":
    from hand_pose_tracking.cameras.calibration import Calibration
    from hand_pose_tracking.cameras.calibration_files import read_calibration
    from hand_pose_tracking.cameras.settings import LENSES, CameraSettings
    from hand_pose_tracking.recordings.opening import Input

    calibration = options.intrinsics and Calibration.of_intrinsics(*options.intrinsics)
    if options.camera_info:
        calibration = read_calibration(options.camera_info).depth
    settings = CameraSettings(options.depth_unit, options.mirrored, LENSES[options.depth_lens])
    topics = (options.depth_topic, options.color_topic)
    return Input(options.input, calibration, settings, *topics, options.fps, options.mode).open()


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
