"""Measures the nodes and `track` over long runs: start-up, delay, memory, overload and decoding.

In `make shell`: python tools/soak.py VIDEO_OF_A_PERSON [PART ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from hand_pose_tracking import HandTracker
from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.image_messages import DEPTH_HEADER_BYTES
from hand_pose_tracking.core.frame import NANOSECONDS, Frame
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.evaluation.benchmark import time_command
from hand_pose_tracking.evaluation.pipeline import node_process, summary
from hand_pose_tracking.evaluation.pipeline import pipeline as any_pipeline
from hand_pose_tracking.evaluation.real_hands import KINECT2
from hand_pose_tracking.recordings.bag_output import mcap_writer, write_frames
from hand_pose_tracking.recordings.messages import bag_messages, hands_of
from hand_pose_tracking.recordings.opening import Input
from hand_pose_tracking.recordings.rendered import frame_of, write_labelled_bag
from hand_pose_tracking.recordings.results import track
from hand_pose_tracking.recordings.video import video_frames
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

WARM_UP, LONG_RUN, STARTS = 2000, 100_000, 21
# As with a live camera, which has no /clock to wake the nodes.
pipeline = partial(any_pipeline, use_sim_time=False)


def there_and_back(items: list, count: int) -> Iterator:
    return islice(cycle(items + items[-2:0:-1]), count)


def stream(
    scene: list[LabelledFrame], count: int, first: int = 0, rate: int = 30
) -> Iterator[Frame]:
    for number, labelled in enumerate(there_and_back(scene, count), first):
        yield frame_of(replace(labelled, stamp=number / rate))


def megabytes(process: subprocess.Popen) -> tuple[float, ...]:
    """All that is resident, and the process's own part: the kernel may drop libraries' pages."""
    _, resident, shared, *_ = map(int, Path(f"/proc/{process.pid}/statm").read_text().split())
    page = os.sysconf("SC_PAGE_SIZE") / 1e6
    return round(resident * page, 1), round((resident - shared) * page, 1)


def latency(scene: list[LabelledFrame]) -> None:
    with pipeline(frame_of(scene[0])) as nodes:
        fast = list(filmed(staged_scene(11, 450, 1, 90), rate=90))
        for name, frames, speed in [
            ("30 Hz", stream(scene, 450), 1),
            ("90 Hz", stream(fast, 1350, rate=90), 1),
            ("30 Hz, played three times as fast", stream(scene, 1350), 3),
        ]:
            print(f"{name}:", summary(nodes.play(frames, speed)["hands"]))


def start(scene: list[LabelledFrame]) -> None:
    """Many times over, because the middleware's discovery takes a different time in each."""
    with pipeline(frame_of(scene[0])) as nodes:
        for process in nodes.processes:
            process.terminate()
            process.wait()
        seconds = []
        for frame in stream(scene, STARTS):
            nodes.spin(1)
            began = time.monotonic()
            with node_process("preprocess"), node_process("tracker"):
                while not nodes.exchange(frame, 1 / 30):
                    pass
                seconds.append(time.monotonic() - began)
        print("Seconds from starting both nodes to their first result:", np.sort(seconds).round(2))


def memory(scene: list[LabelledFrame]) -> None:
    with pipeline(frame_of(scene[0])) as nodes:
        for frame in stream(scene, WARM_UP):
            nodes.exchange(frame)
        before = [megabytes(process) for process in nodes.processes]
        answered = sum(bool(nodes.exchange(frame)) for frame in stream(scene, LONG_RUN, WARM_UP))
        after = [megabytes(process) for process in nodes.processes]
        print(f"MB of each node: {before}, and after {answered} of {LONG_RUN} frames {after}")


def kinect2() -> list[Frame]:
    lens = Calibration.of_intrinsics(KINECT2.fx, KINECT2.fy, KINECT2.cx, KINECT2.cy)
    return list(Input(Path(os.environ["HAND_POSE_DATA"], "hands/kinect2"), lens).open().frames())


def real(frames: list[Frame]) -> None:
    with pipeline(frames[0]) as nodes:
        replies = nodes.play(frames)["hands"]
    pairs = zip(replies, track(frames, HandTracker(), None), strict=True)
    same = sum(
        np.array_equal([h.joints for h in hands_of(reply.message)], [h.joints for h in own.hands])
        for reply, own in pairs
        if reply
    )
    print("kinect2 at 30 Hz:", summary(replies), f"{same} with the API's joints")


def overload(scene: list[LabelledFrame], video: list) -> None:
    """The slow `modeep` on small frames: nothing else can be fed at ten times its own pace."""
    frames = [
        replace(frame, depth=None, rgb=rgb[::4, ::4].copy())
        for frame, rgb in zip(stream(scene, 2000), there_and_back(video, 2000), strict=True)
    ]
    with pipeline(frames[0], "body", body_model="modeep") as nodes:
        work = summary(nodes.play(frames[:60], 0.3)["bodies"])["median_ms"]
        print(f"A frame's work: {work:.1f} ms. At ten times that pace:", end=" ")
        print(summary(nodes.play(frames, 10 * 1000 / work / 30)["bodies"]))


def both(scene: list[LabelledFrame], video: list) -> None:
    pairs = zip(stream(scene, 1800), there_and_back(video, 1800), strict=True)
    frames = [replace(frame, rgb=rgb) for frame, rgb in pairs]
    with pipeline(frames[0], "both") as nodes:
        for topic, replies in nodes.play(frames).items():
            print(f"A minute of mode both, {topic}:", summary(replies))


def command(scene: list[LabelledFrame]) -> None:
    for count in (300, 3000):
        with tempfile.TemporaryDirectory() as folder:
            frames = (replace(f, stamp=n / 30) for n, f in enumerate(there_and_back(scene, count)))
            write_labelled_bag(bag := Path(folder, "long.mcap"), frames)
            words = ["-m", "hand_pose_tracking.cli.main", "track", bag, "-o", f"{folder}/out.jsonl"]
            began, peak = time.monotonic(), 0.0
            with subprocess.Popen([sys.executable, *words]) as process:
                while process.poll() is None:
                    peak = max(peak, megabytes(process)[0])
                    time.sleep(0.02)
            print(f"track on {count} frames: {peak} MB, {time.monotonic() - began:.1f} s")


def write_compressed_depth(path: Path, frames: list[Frame]) -> None:
    messages = bag_messages()
    with mcap_writer(path) as write:
        for frame in frames:
            header, depth = messages.header(frame.nanoseconds, frame.frame_id), frame.depth
            info = messages.camera_info(header, depth.camera, *depth.pixels.shape[::-1])
            png = cv2.imencode(".png", depth.pixels)[1]
            image = messages.kind("sensor_msgs/msg/CompressedImage")(
                header, "16UC1; compressedDepth", np.pad(png, (DEPTH_HEADER_BYTES, 0))
            )
            write("/depth/camera_info", info)
            write("/depth/image/compressedDepth", image)


def bags(frames: list[Frame]) -> None:
    played = enumerate(there_and_back(frames, 2000))
    frames = [replace(frame, nanoseconds=number * NANOSECONDS // 30) for number, frame in played]
    for name, write in ("raw", write_frames), ("compressedDepth", write_compressed_depth):
        print(f"track on kinect2, {name}:", time_command(frames, "dense_rnn", {}, write))


if __name__ == "__main__":
    rendered = list(filmed(staged_scene(11, 150, 1)))
    person = [rgb for _, rgb in video_frames(Path(sys.argv[1]))]
    parts = {
        "latency": lambda: latency(rendered),
        "start": lambda: start(rendered),
        "real": lambda: real(kinect2()),
        "overload": lambda: overload(rendered, person),
        "both": lambda: both(rendered, person),
        "memory": lambda: memory(rendered),
        "command": lambda: command(rendered),
        "bags": lambda: bags(kinect2()),
    }
    for name in sys.argv[2:] or parts:
        parts[name]()
