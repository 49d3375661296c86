"""Track hands and bodies in a bag, a video or a folder of images."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from hand_pose_tracking import BodyTracker, HandTracker, InputError
from hand_pose_tracking.cli.options import add_device, add_input, count, open_input, progress
from hand_pose_tracking.core.files import protect
from hand_pose_tracking.core.skeleton import MEDIAPIPE, UPPER_BODY
from hand_pose_tracking.inference.runner import pick_device
from hand_pose_tracking.inference.weights import open_weights

if TYPE_CHECKING:
    from hand_pose_tracking.recordings.recording import Recording
    from hand_pose_tracking.recordings.results import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help=".jsonl, .csv, .mcap or .mp4",
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="a name or a path; twice for a hand and a body model",
    )
    parser.add_argument("--max-hands", type=count, default=2)
    parser.add_argument("--max-bodies", type=count, default=4)
    add_input(parser)
    add_device(parser)


def run(options: Namespace) -> None:
    protect(options.output, options.input, options.camera_info)
    models = {open_weights(model).skeleton == UPPER_BODY.name: model for model in options.model}
    recording, hands, bodies = open_input(options), None, None
    machine = {"device": pick_device(options.device), "threads": options.threads}
    if recording.has_depth and options.mode != "body":
        hands = HandTracker(models.pop(False, "dense_rnn"), max_hands=options.max_hands, **machine)
    if recording.has_colour and options.mode != "hands":
        bodies = BodyTracker(
            models.pop(True, "modeep_fast"), max_bodies=options.max_bodies, **machine
        )
    for body, model in models.items():
        raise InputError(
            f"{model} tracks {'bodies' if body else 'hands'}, which this input or --mode does not."
        )
    track_to_file(recording, hands, bodies, options.output)


def track_to_file(
    recording: "Recording", hands: HandTracker | None, bodies: BodyTracker | None, output: Path
) -> None:
    from hand_pose_tracking.recordings.ahead import read_ahead
    from hand_pose_tracking.recordings.results import track
    from hand_pose_tracking.recordings.writers import write_results

    tally: Counter[str] = Counter()

    def counted(results: Iterable["Result"]) -> Iterator["Result"]:
        for result in results:
            tally.update(frames=1, hands=int(bool(result.hands)), bodies=int(bool(result.bodies)))
            yield result

    results = track(progress(read_ahead(recording.frames()), recording.count), hands, bodies)
    write_results(output, counted(results), hands.skeleton if hands else MEDIAPIPE)
    found = [
        f"{tally[name]} with {name}"
        for name, used in (("hands", hands), ("bodies", bodies))
        if used
    ]
    print(f"Wrote {output}: {tally['frames']} frames, {', '.join(found)}.")
