import subprocess
import sys

import numpy as np
import pytest
from mechanisms import (
    FIST,
    LEFT_URDF,
    OPEN,
    PINCH,
    RIGHT_URDF,
    angles_for,
    anywhere,
    arm,
    coupled_hand,
    gripper,
    hand_of,
    joint,
    joints_for,
    robot,
    saved,
)
from scipy.spatial.transform import Rotation

from hand_pose_tracking import InputError, Retargeter
from hand_pose_tracking.core.skeleton import FINGERS
from hand_pose_tracking.evaluation import retargeting
from hand_pose_tracking.evaluation.angle_scores import raised_hand
from hand_pose_tracking.kinematics.hand import JOINT_NAMES, MOVING
from hand_pose_tracking.robots.chain import link_positions
from hand_pose_tracking.robots.urdf import read_urdf

POINTING = angles_for("|...", "out")


def once(retargeter, joints, side=None):
    retargeter.reset()
    return retargeter.update(joints, 0.0, side)


def values(positions):
    return np.array(list(positions.values()))


def tips_for(path, angles):
    retargeter = Retargeter(path)
    pose = once(retargeter, joints_for(angles))
    return link_positions(read_urdf(path), list(retargeter.tips.values()), [pose])[0]


def gap(tips):
    return np.linalg.norm(tips[0] - tips[1])


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("fingers", [1, 2, 3, 4])
def test_fingers_and_side_are_found_without_names_and_on_an_arm(fingers, side, tmp_path):
    path = saved(tmp_path, robot(arm(), coupled_hand(fingers, "flange", side)))
    found = Retargeter(path)
    assert found.tips == dict(zip(FINGERS, ["t", *(f"f{n}" for n in range(fingers))], strict=False))
    assert (found.side, found.palm) == (side, "flange")
    assert f"a {side} hand" in str(found) and "index 'f0'" in str(found)
    assert not {"shoulder", "elbow", "flange"} & set(once(found, joints_for(FIST)))
    assert gap(tips_for(path, PINCH)) < 0.005 and gap(tips_for(path, OPEN)) > 0.08


@pytest.mark.parametrize("tips", [True, False])
def test_each_finger_follows_its_own_with_or_without_tip_links(tips, tmp_path):
    pose = once(Retargeter(saved(tmp_path, robot(coupled_hand(tips=tips)))), joints_for(POINTING))
    assert pose["f0_0"] < 0.2 and min(pose[f"f{n}_0"] for n in (1, 2, 3)) > 1.2


def test_limits_and_mimic_joints_hold_whatever_the_joints(tmp_path):
    retargeter, rng = Retargeter(saved(tmp_path, robot(coupled_hand()))), np.random.default_rng(0)
    for frame in range(100):
        joints = joints_for([OPEN, FIST][frame % 2]) + rng.normal(0, frame / 5000, (21, 3))
        pose = retargeter.update(joints, frame / 30)
        assert all(j.lower <= pose[name] <= j.upper + 1e-9 for name, j in retargeter.joints.items())
        assert pose["f2_1"] == pytest.approx(1.1 * pose["f2_0"] + 0.05)


@pytest.mark.parametrize("urdf", [LEFT_URDF, RIGHT_URDF])
@pytest.mark.parametrize("side", ["left", "right"])
def test_either_hand_of_any_size_and_anywhere_gives_the_model_its_own_angles(urdf, side):
    retargeter, rng = Retargeter(urdf), np.random.default_rng(0)
    for angles, size in ((OPEN, 0.7), (POINTING, 1.2), (angles_for("|oo|", "out"), 1)):
        pose = once(retargeter, anywhere(rng, joints_for(angles, side, size)).tolist())
        error = np.degrees([pose[name] for name in JOINT_NAMES] - angles[MOVING])
        assert np.abs(error[5:]).mean() < 2.5


def test_a_short_finger_is_scaled_by_itself():
    retargeter, joints = Retargeter(RIGHT_URDF), joints_for(angles_for("|||o", "out"))
    short = joints.copy()
    short[18:] = joints[17] + 0.6 * (joints[18:] - joints[17])
    np.testing.assert_allclose(*(values(once(retargeter, j)) for j in (short, joints)), atol=0.01)


def test_crossed_fingers_do_not_cross_on_the_robot():
    crossed = angles_for("||..", "across", spread=(-20, 20, 0, 0))
    assert joints_for(crossed)[8, 0] > joints_for(crossed)[12, 0]
    _, index, middle, *_ = tips_for(RIGHT_URDF, crossed)
    assert index[1] - middle[1] > 0.012


def test_a_parallel_gripper_opens_with_thumb_and_index_finger(tmp_path):
    path = saved(tmp_path, robot(arm(), gripper("flange")))
    gaps = [gap(tips_for(path, PINCH + share * (OPEN - PINCH))) for share in np.linspace(0, 1, 6)]
    assert (gaps[0], gaps[-1]) == pytest.approx((0, 0.08)) and (np.diff(gaps[1:5]) > 0).all()
    assert Retargeter(path).side is None and Retargeter(path).driven_names == ("a",)


def test_the_bars_of_a_linkage_are_no_fingers(tmp_path):
    def follower(factor):
        return {"extra": f'<mimic joint="motor" multiplier="{factor}"/>', "limits": (-1, 1)}

    text = robot(
        joint("motor", "base", "-0.03 0 0.05", limits=(0, 0.8)),
        joint("bar", "base", "0.03 0 0.05", **follower(-1)),
        *(
            joint(f"{n}_0", "base", f"{0.012 * sign} 0 0.06", **follower(-sign))
            + joint(n, f"{n}_0", f"{0.035 * sign} 0 0.045", **follower(sign))
            for n, sign in (("p", 1), ("q", -1))
        ),
    )
    retargeter = Retargeter(saved(tmp_path, text))
    assert set(retargeter.tips.values()) == {"p", "q"}
    assert [once(retargeter, joints_for(a))["bar"] for a in (OPEN, PINCH)] == pytest.approx(
        [0, -0.8]
    )


def test_two_fingers_on_one_motor_are_both_found(tmp_path):
    text = coupled_hand().replace("</joint>", '<mimic joint="f2_0"/></joint>', 1)
    assert list(Retargeter(saved(tmp_path, robot(text))).tips) == list(FINGERS)


@pytest.mark.parametrize("kind", ["revolute", "prismatic"])
def test_three_fingers_in_a_circle_close_on_a_pinch(kind, tmp_path):
    motion = {"axis": "1 0 0", "limits": (0, 0.04)} if kind == "prismatic" else {}
    parts = [
        joint(
            f"r{n}_0",
            "base",
            f"{-0.04 * np.cos(a)} {-0.04 * np.sin(a)} 0",
            kind,
            rpy=f"0 0 {a}",
            **motion,
        )
        + joint(f"r{n}", f"r{n}_0", "0 0 0.06", "fixed")
        for n, a in enumerate(np.radians([0, 120, 240]))
    ]
    path = saved(tmp_path, robot(*parts))
    assert Retargeter(path).side is None and len(Retargeter(path).tips) == 3
    assert gap(tips_for(path, PINCH)) < 0.005 and gap(tips_for(path, OPEN)) > 0.06


def test_tips_choose_one_of_two_hands_and_override_what_is_found(tmp_path):
    path = saved(
        tmp_path,
        robot(
            arm(), gripper("flange"), joint("wrist", "base", "0 0.5 0"), coupled_hand(palm="wrist")
        ),
    )
    with pytest.raises(InputError, match=r"has 2 hands.*tips="):
        Retargeter(path)
    assert Retargeter(path, tips={"thumb": "b"}).tips == {"thumb": "b", "index": "a"}
    assert list(Retargeter(path, tips={"index": "f1_1"}).tips.values()) == [
        "t",
        "f1_1",
        "f0",
        "f2",
        "f3",
    ]
    swapped = Retargeter(path, tips={"thumb": "t", "index": "f1", "middle": "f0"})
    pose = once(swapped, joints_for(POINTING))
    assert pose["f1_0"] < 0.2 < 1.2 < pose["f0_0"] and "f2_0" not in pose


def test_one_jaw_against_a_fixed_one_needs_its_tips(tmp_path):
    jaw = joint("jaw", "flange", "0.02 0 0") + joint("jaw_tip", "jaw", "-0.02 0 0.08", "fixed")
    path = saved(tmp_path, robot(arm(), jaw, joint("anvil", "flange", "0 0 0.08", "fixed")))
    retargeter = Retargeter(path, tips={"thumb": "jaw_tip", "index": "anvil"})
    assert [once(retargeter, joints_for(a)) for a in (PINCH, OPEN)] == [{"jaw": 0}, {"jaw": 1.6}]


@pytest.mark.parametrize(
    ("tips", "cause"),
    [
        ({"pinky": "right_little_tip"}, "Unknown finger 'pinky'"),
        ({"thumb": "right_thumb_tp"}, "Did you mean 'right_thumb_tip'"),
        ({"thumb": "right_wrist", "index": "right_wrist"}, "same tip"),
        ({"thumb": "right_wrist", "index": "right_palm"}, "No joint moves"),
        ({"thumb": "right_wrist"}, "on no finger"),
    ],
)
def test_unusable_tips_are_refused(tips, cause):
    with pytest.raises(InputError, match=cause):
        Retargeter(RIGHT_URDF, tips=tips)


@pytest.mark.parametrize(
    ("joints", "cause"),
    [
        (np.zeros((14, 3)), "shape"),
        (None, "21 joints"),
        (joints_for(OPEN) * np.nan, "finite"),
        (joints_for(OPEN) * 1000, "metres"),
    ],
)
def test_unusable_joints_are_refused_and_leave_no_trace(joints, cause):
    retargeter = Retargeter(RIGHT_URDF)
    with pytest.raises(InputError, match=cause):
        retargeter.update(joints, 0.0)
    assert retargeter.update(joints_for(FIST), 0.1) == once(retargeter, joints_for(FIST))


@pytest.mark.parametrize("rate", [15, 30, 90])
def test_a_fast_hand_is_followed_without_lag(rate):
    smoothed, raw = Retargeter(RIGHT_URDF), Retargeter(RIGHT_URDF)
    for stamp in np.arange(2 * rate) / rate:
        share = np.sin(np.pi * max(stamp - 1, 0) * 2) ** 2
        joints = joints_for(OPEN + share * (POINTING - OPEN))
        pose = smoothed.update(joints, stamp)
        assert abs(pose["ring_pip"] - once(raw, joints)["ring_pip"]) < np.radians(4)


def test_a_slow_finger_is_followed_too():
    retargeter, raw = Retargeter(RIGHT_URDF), Retargeter(RIGHT_URDF)
    for frame in range(600):
        joints = joints_for(OPEN + frame / 600 * (POINTING - OPEN))
        pose = retargeter.update(joints, frame / 30)
        assert abs(pose["ring_pip"] - once(raw, joints)["ring_pip"]) < np.radians(
            3 if frame > 90 else 8
        )


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_outline_lies_on_the_operator_s_hand_in_its_palm_frame(side):
    retargeter, hand = Retargeter(RIGHT_URDF), hand_of(joints_for(POINTING, side), side)
    once(retargeter, hand.joints)
    tips = np.array([line[-1] for line in retargeter.outline().values()])
    placed = hand.position + Rotation.from_quat(hand.orientation).apply(tips)
    assert np.linalg.norm(placed - hand.joints[4::4], axis=1).max() < 0.015


def test_importing_it_does_not_import_numba():
    code = "import sys; from hand_pose_tracking import Retargeter; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture(scope="module")
def still(shared_tracker):
    return retargeting.still_tracks(shared_tracker, scenes=3)


def test_a_still_rendered_hand_keeps_a_robot_within_half_a_degree(still):
    assert max(retargeting.jitter_degrees(RIGHT_URDF, still)) < 0.5


@pytest.fixture(scope="module")
def real_track(shared_tracker, data):
    return raised_hand(shared_tracker, data / "hands" / "kinect2")


@pytest.mark.parametrize("name", retargeting.ROBOTS)
def test_real_robots_follow_and_pinch_with_no_configuration(name, data, real_track, still):
    paths = {side: data / "robots" / f"{name}_hand_{side}.urdf" for side in ("left", "right")}
    assert all(Retargeter(path).side == side for side, path in paths.items())
    score = retargeting.retargeting_score(paths["left"], real_track)
    assert score["following"] >= 0.95 and score["pinch_gap_mm"] <= 10
    assert max(retargeting.jitter_degrees(paths["right"], still)) < 0.5
