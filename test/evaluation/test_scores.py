import json
import sys

import numpy as np
import pytest
from layouts import POSE, write_body_set, write_set
from support import staged

from hand_pose_tracking.cli.main import run
from hand_pose_tracking.core.skeleton import MEDIAPIPE
from hand_pose_tracking.datasets.rendered_motion import rendered_motion
from hand_pose_tracking.evaluation.body_scores import facing, pck
from hand_pose_tracking.evaluation.hand_experiments import cascade_stages, occlusion
from hand_pose_tracking.evaluation.hand_scores import HandScores
from hand_pose_tracking.evaluation.report import hand_report


@pytest.fixture
def evaluate(tmp_path):
    def figures(*arguments):
        assert run(["evaluate", *map(str, arguments), "-o", str(tmp_path / "report")]) == 0
        return json.loads((tmp_path / "report/report.json").read_text())

    return figures


def scored():
    truth, scores = staged()[0].joints, HandScores(MEDIAPIPE)
    off = truth[0].copy()
    off[8, 0] += 0.021
    for predictions in ([truth[0] + 1, off], [truth[0]], [], [truth[0] + 1]):
        scores.add(truth, predictions)
    return scores


def test_errors_misses_and_extra_hands_are_counted():
    figures = scored().summary()
    assert [
        figures[key] for key in ("hands", "missed", "extra", "mean_mm", "max_mm", "worst_mm")
    ] == [4, 2, 2, 0.5, 10.5, 21]
    assert (figures["joints"]["index_tip"]["mean_mm"], figures["fingers"]["index"]["mean_mm"]) == (
        10.5,
        2.625,
    )
    at = figures["success"]["thresholds_mm"].index(20)
    assert (
        figures["success"]["mean"][at],
        figures["success"]["max"][at],
        figures["success"]["max"][-1],
    ) == (50, 25, 50)


def test_a_report_holds_its_pictures_and_keeps_text_as_text(tmp_path):
    hand_report("<script>x</script>", scored()).write(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page and page.count("data:image/png") == 4


@pytest.mark.parametrize(
    ("name", "labels", "predictions", "error"),
    [
        ("nyu", "nyu/nyu_test_groundtruth_label.txt", "nyu/CVWW15_NYU_Prior.txt", 20.750),
        ("nyu", "nyu/nyu_test_groundtruth_label.txt", "nyu/CVPR18_NYU_V2V_PoseNet.txt", 8.419),
        ("icvl", "icvl", "icvl/CVPR18_ICVL_V2V_PoseNet.txt", 6.284),
    ],
)
def test_published_hand_predictions_get_their_published_errors(
    evaluate, data, name, labels, predictions, error
):
    assert (
        evaluate(
            name, data / "hand_poses" / labels, "--predictions", data / "hand_poses" / predictions
        )["mean_mm"]
        == error
    )


def test_published_body_predictions_get_their_published_score(evaluate, data):
    within = evaluate(
        "flic", data / "bodies/flic", "--predictions", data / "bodies/flic/cpm_predictions.mat"
    )["within_0.2"]
    assert (round(within["elbow"], 1), round(within["wrist"], 1)) == (97.5, 94.9)


def test_a_missed_person_is_wrong_and_turned_arms_are_swapped():
    assert (
        pck(np.array([POSE, POSE]), np.array([POSE + 8, POSE * np.nan]))["within_0.2"]["wrist"]
        == 50
    )
    np.testing.assert_array_equal(facing(POSE[None, [0, 2, 1, 4, 3, 6, 5, 7, 8]])[0], POSE)


def test_a_bag_scores_the_same_by_model_and_by_its_predictions(evaluate, labelled_bag, tmp_path):
    run(["track", str(labelled_bag), "-o", str(tmp_path / "out.jsonl")])
    direct, from_file = (
        evaluate("bag", labelled_bag),
        evaluate("bag", labelled_bag, "--predictions", tmp_path / "out.jsonl"),
    )
    assert (direct["frames"], direct["missed"]) == (20, 0)
    assert from_file["mean_mm"] == pytest.approx(direct["mean_mm"], abs=0.002)


def test_a_shipped_model_is_scored_on_another_skeleton(evaluate, tmp_path):
    write_set("icvl", tmp_path)
    figures = evaluate("icvl", tmp_path)
    assert figures["missed"] == 0 and figures["mean_mm"] < 12


def test_real_motion_on_an_unseen_hand(evaluate, data):
    figures = evaluate("rendered_motion", data / "hand_poses", "--frames", 100)
    assert figures["missed"] == 0 and figures["mean_mm"] < 10


def test_the_cascade_improves_on_its_start():
    errors = cascade_stages(staged(60), MEDIAPIPE).figures["mean_mm"]
    assert len(errors) == 11 and errors[-1] < errors[1]


def test_the_recurrent_state_helps_under_occlusion():
    models = occlusion(staged(60), MEDIAPIPE, ["dense_rnn"]).figures["models"]
    assert (
        models["dense_rnn"]["occluded_mm"] < 0.8 * models["dense_rnn, state cleared"]["occluded_mm"]
    )


def test_the_occlusion_experiment_reads_the_paper_s_models_as_the_right_side(data):
    frames = rendered_motion(data / "hand_poses", 40)
    models = occlusion(frames, MEDIAPIPE, ["detection_rnn", "dense_rnn"]).figures["models"]
    assert models["detection_rnn"]["clear_mm"] < 20


def test_a_model_s_motion_is_withheld_without_training_s_packages(tmp_path, monkeypatch):
    write_body_set("jhmdb", tmp_path)
    monkeypatch.setitem(sys.modules, "hand_pose_tracking.training.loop", None)
    words = ["motion", "jhmdb", tmp_path, "--model", "modeep_fast", "-o", tmp_path / "report"]
    assert run(["experiment", *map(str, words)]) == 0
    runs = json.loads((tmp_path / "report/report.json").read_text())["runs"]
    assert runs["withheld"]["people"] == runs["as trained"]["people"] == 2
