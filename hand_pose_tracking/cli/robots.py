"""Score joint angles, gestures and retargeting, beside dex-retargeting where it is given."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from hand_pose_tracking import HandTracker, InputError
from hand_pose_tracking.cli.options import add_device, add_report, publish


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="holds hands/kinect2, hands/fingerspelling and robots"
    )
    parser.add_argument("--model", default="dense_rnn", help="a name or a path")
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter with dex-retargeting")
    add_device(parser)
    add_report(parser)


def run(options: Namespace) -> None:
    from hand_pose_tracking.evaluation import angle_scores, retargeting
    from hand_pose_tracking.evaluation.report import Report

    tracker = HandTracker(options.model, device=options.device, threads=options.threads)
    if tracker.skeleton.landmarks is None:
        raise InputError(f"These scores need 21 joints, which {tracker.skeleton.name} lacks.")
    track = angle_scores.raised_hand(tracker, options.folder / "hands" / "kinect2")
    if not track:
        raise InputError(f"{options.model} finds no hand in kinect2.")
    still, robots = retargeting.still_tracks(tracker), {}
    for name in retargeting.ROBOTS:
        urdf = options.folder / "robots" / f"{name}_hand_left.urdf"
        own = robots[name] = retargeting.retargeting_score(urdf, track, repeats=10)
        own["jitter_degrees"] = max(retargeting.jitter_degrees(urdf, still))
        if options.peer:
            peer = robots[f"{name}, peer"] = retargeting.peer_score(options.peer, urdf, track)
            own["times_as_fast"] = peer["cpu_ms"] / own["cpu_ms"]
    signs = angle_scores.sign_scores(tracker, options.folder / "hands" / "fingerspelling")
    letters, errors = signs.pop("letters"), angle_scores.angle_errors(tracker)
    round_trip = angle_scores.round_trip_mm([hand for _, hand in track])
    tables: dict[str, Any] = {
        "Retargeting": robots,
        "Angles": {"all": {"rendered_degrees": errors["mean"], "kinect2_mm": round_trip}},
        "Fingerspelling, percent": {"all": signs},
        "Gestures by letter": letters,
    }
    report = Report(
        f"Angles, gestures and retargeting: {options.model}", tables | {"joints": errors}
    )
    for heading, rows in tables.items():
        report.table(heading, rows, main=True)
    publish(report, options.output)
