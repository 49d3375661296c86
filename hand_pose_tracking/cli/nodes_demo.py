"""`make demo`: a rendered scene played through both nodes, over DDS."""

import sys
import time
from pathlib import Path

from tqdm import tqdm

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.evaluation.pipeline import pipeline, summary
from hand_pose_tracking.recordings.messages import hands_of
from hand_pose_tracking.recordings.output import Run
from hand_pose_tracking.recordings.rendered import demo_recording
from hand_pose_tracking.recordings.results import Result
from hand_pose_tracking.recordings.writers import format_of, spare_recording, write_outputs


def main(video: Path) -> None:
    spare_recording(video)
    recording = demo_recording()
    frames = list(tqdm(recording.frames(), "rendering", recording.count, unit="frame"))
    with pipeline(frames[0]) as nodes:
        began = time.monotonic()
        replies = nodes.play(tqdm(frames, "playing", unit="frame"))["hands"]
        seconds = time.monotonic() - began
    results = [
        Result(f, hands_of(r.message) if r else [], None)
        for f, r in zip(frames, replies, strict=True)
    ]
    write_outputs({video: format_of(video)}, results, Run(MEDIAPIPE))
    figures = summary(replies)
    print(
        f"{len(frames) - figures['lost']} of {len(frames)} frames came back, "
        f"{sum(bool(r.hands) for r in results)} with hands."
    )
    print(f"Rate: {(len(frames) - figures['lost']) / seconds:.1f} Hz.")
    print(
        f"Latency from image to hands: median {figures['median_ms']:.1f} ms, "
        f"99th percentile {figures['p99_ms']:.1f} ms."
    )
    print(f"Wrote {video}.")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
