"""The hand paper's experiments: error by cascade stage, and under occlusion."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.core.images import DepthImage
from hand_pose_tracking.core.labelled import LabelledFrame
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.evaluation.hand_scores import HandScores, conversion
from hand_pose_tracking.evaluation.report import Report
from hand_pose_tracking.hands.crop import MIRRORED
from hand_pose_tracking.hands.detect.finder import HandFinder
from hand_pose_tracking.hands.track import MEMORY_SECONDS, HandEstimator
from hand_pose_tracking.hands.tracker import HandTracker
from hand_pose_tracking.inference.weights import open_weights

OCCLUDED_SHARE = 0.25
MODELS = ("paper_cnn", "detection_rnn", "cascade_rnn", "dense_rnn")


def occluded(rng: np.random.Generator, depth: DepthImage, centre: np.ndarray) -> DepthImage:
    """With a board 12 to 25 cm before the hand, which covers 8 to 18 cm a side near its middle."""
    middle, half = (
        centre + np.append(rng.uniform(-0.04, 0.04, 2), 0),
        np.append(rng.uniform(0.04, 0.09, 2), 0),
    )
    (left, top), (right, bottom) = (
        depth.camera.project(middle + np.outer([-1, 1], half)).clip(0).astype(int)
    )
    pixels = depth.pixels.copy()
    pixels[top:bottom, left:right] = max(centre[2] - rng.uniform(0.12, 0.25), 0.1) / depth.unit
    return replace(depth, pixels=pixels)


def occlusion(
    frames: Iterable[LabelledFrame], skeleton: Skeleton, models: Iterable[str] = MODELS
) -> Report:
    """All models get the same frames, and predict through gaps as in the paper.

    Each has its own first stage, which tells the side for those that cannot. The last model runs
    twice: as it is, and without its state.
    """
    rng = np.random.default_rng(0)
    tracker_of = partial(HandTracker, device="cpu", predict_seconds=MEMORY_SECONDS)
    trackers = {model: tracker_of(model) for model in models}
    last = list(trackers)[-1]
    trackers[f"{last}, state cleared"] = forgetful = tracker_of(last)
    forgetful.estimator.recurrent = False
    scores = {name: HandScores(skeleton) for name in trackers}
    hidden: list[bool] = []
    for frame in frames:
        hide = rng.random() < OCCLUDED_SHARE and len(frame.joints) > 0
        hidden += [hide] * len(frame.joints)
        depth = occluded(rng, frame.depth, frame.joints[0].mean(0)) if hide else frame.depth
        for name, tracker in trackers.items():
            hands = tracker.update(depth.pixels, depth.camera, frame.stream_stamp, unit=depth.unit)
            scores[name].add(
                frame.joints, [conversion(hand.skeleton, skeleton) @ hand.joints for hand in hands]
            )
    rows = {}
    for name, score in scores.items():
        errors, total = np.mean(score.errors, axis=1), score.summary()
        rows[name] = {
            "occluded_mm": _mean(errors[hidden]),
            "clear_mm": _mean(errors[~np.array(hidden)]),
            "all_mm": total["mean_mm"],
            "missed": total["missed"],
        }
    report = Report(
        "Random occlusion of random frames",
        {"hands": len(hidden), "occluded": sum(hidden), "models": rows},
    )
    report.table(
        f"Mean joint error; {sum(hidden)} of {len(hidden)} hands occluded", rows, main=True
    )
    successes = {name: score.summary()["success"] for name, score in scores.items()}
    lines = {name: success["mean"] for name, success in successes.items()}
    report.curves(
        "occlusion",
        successes[last]["thresholds_mm"],
        lines,
        ("mean error within (mm)", "hands (%)"),
    )
    return report


def _mean(errors: np.ndarray) -> float | None:
    found = errors[np.isfinite(errors)]
    return round(float(found.mean()), 3) if len(found) else None


def cascade_stages(
    frames: Iterable[LabelledFrame], skeleton: Skeleton, model: str = "cascade_rnn"
) -> Report:
    """Stage 0 is the pose that the gate chose. The stages are read off the torch network."""
    import torch

    from hand_pose_tracking.inference.torch_network import network_of
    from hand_pose_tracking.networks.cascade_rnn import CascadeRnn

    network = network_of(open_weights(model))
    if not isinstance(network, CascadeRnn):
        raise InputError(f"{model} is no cascade. Use cascade_rnn, or weights trained as it is.")
    finder, estimator = HandFinder(model, max_hands=1), HandEstimator(model)
    calls: list[tuple[np.ndarray, ...]] = []
    run = estimator.network.run

    def recorded(*inputs: np.ndarray) -> list[np.ndarray]:
        calls.append(inputs)
        return run(*inputs)

    estimator.network.run = recorded
    scores = [HandScores(skeleton) for _ in range(network.stages + 1)]
    tracked = []
    for frame in frames:
        calls.clear()
        crops = finder.update(frame.depth, frame.stream_stamp)
        for hand in estimator.update(crops, frame.stream_stamp):
            pixels, *rest = map(torch.from_numpy, calls[-1])
            with torch.inference_mode():
                step = network.step(network.encoder(pixels), *rest)
            assert step.stages is not None and step.gate is not None
            # A new hand is tried as a right one, then as a left one.
            row, flip = (0, 1) if hand.side == "right" else (-1, MIRRORED)
            tracked.append(bool(step.gate[row] > 0))
            for score, pose in zip(scores, step.stages[row].numpy(), strict=True):
                joints = conversion(hand.skeleton, skeleton) @ crops[0].cube.to_camera(pose * flip)
                score.add(frame.joints, [joints])
    errors = [score.summary()["mean_mm"] for score in scores]
    report = Report(
        "Error by cascade stage", {"mean_mm": errors, "last_pose_chosen": float(np.mean(tracked))}
    )
    report.table(
        "Mean joint error by stage",
        {"mm": dict(zip(map(str, range(len(errors))), errors, strict=True))},
        main=True,
    )
    report.curves(
        "cascade_stages", range(len(errors)), {"cascade": errors}, ("stage", "mean error (mm)")
    )
    return report
