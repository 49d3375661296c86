"""The state machine, on a clock of the test's own."""

from dataclasses import replace

import numpy as np
import pytest
from mechanisms import FIST, OPEN, PINCH, RIGHT_URDF, hand_of, joints_for

from hand_pose_tracking import InputError, Retargeter
from hand_pose_tracking.core.geometry import affine, turn
from hand_pose_tracking.robots.settings import TeleopSettings
from hand_pose_tracking.robots.teleop import GRIPPER, HandFrame, Teleop

TICK = 0.01
HOME = np.array([0.4, 0.1, 0.3])


def at(x=0.0, y=0.0, angles=OPEN, side="right", roll=0.0, **fields):
    joints = joints_for(angles, side)
    joints = (joints - hand_of(joints, side).position) @ turn(1, roll).T
    return hand_of(joints + (x, y, 0.7), side, **fields)


class Bench:
    """The camera's x is the base's y, and its y the base's -x."""

    def __init__(self, retargeter=None, **settings):
        self.frames = {
            "camera": affine(turn(2, np.pi / 2), np.array([1.0, 2, 3])),
            "tool0": affine(turn(0, 2.0), HOME),
        }
        self.teleop = Teleop(TeleopSettings(**settings), self.frames.get, retargeter)
        self.ticks, self.commands = 0, []

    def run(self, seconds, hands=lambda _: [at()], enable=True, **frame):
        """`hands` is a function of the seconds so far. None is silence, for it and `enable`."""
        sent = []
        for tick in range(round(seconds / TICK)):
            self.ticks += 1
            now = self.ticks * TICK
            if enable is not None and tick % 2 == 0:
                self.teleop.enable(enable, now)
            if hands and tick % 3 == 0:
                self.teleop.see(replace(HandFrame(hands(tick * TICK), "camera", now), **frame), now)
            sent += filter(None, [self.teleop.command(now, TICK)])
        self.commands += sent
        return sent

    @property
    def shift(self):
        return self.commands[-1].pose.position - HOME


def numbers(commands):
    return np.array(
        [
            [*c.pose.position, *c.pose.rotation.as_quat(), c.width, *c.joints.values()]
            for c in commands
        ]
    )


@pytest.mark.parametrize("enable", [None, False])
def test_nothing_is_sent_without_the_enable_signal(enable):
    assert Bench().run(1, enable=enable) == []


def test_it_moves_from_the_robot_s_pose_as_the_hand_does_in_the_base_frame():
    bench = Bench(scale=0.5)
    first = bench.run(0.1, lambda _: [at(0.2)])[0]
    np.testing.assert_allclose(first.pose.position, HOME)
    bench.run(1.5, lambda t: [at(0.2 + min(t, 1) / 10, roll=min(t, 0.5))])
    np.testing.assert_allclose(bench.shift, (0, 0.05, 0), atol=1e-4)
    turned = turn(0, -0.5) @ turn(0, 2.0)
    np.testing.assert_allclose(bench.commands[-1].pose.rotation.as_matrix(), turned, atol=1e-3)


def test_engaging_again_starts_from_where_the_robot_then_is():
    bench = Bench()
    bench.run(0.5, lambda t: [at(t / 5)])
    bench.run(1, enable=False)
    assert bench.run(1, enable=False) == []
    bench.frames["tool0"] = affine(np.eye(3), HOME + 0.2)
    for command in bench.run(0.3, lambda _: [at(-0.3, id_=7)]):
        np.testing.assert_allclose(command.pose.position, HOME + 0.2)


def test_no_speed_exceeds_its_limit():
    bench = Bench(Retargeter(RIGHT_URDF))
    sent = bench.run(
        3, lambda t: [at(0.2 * np.sin(6 * t), 0, [OPEN, PINCH][t % 2 > 1], roll=np.sin(6 * t))]
    )
    assert bench.teleop.state == "engaged"
    speeds = np.abs(np.diff(numbers(sent), axis=0)) / TICK
    assert np.linalg.norm(speeds[:, :3], axis=1).max() == pytest.approx(0.25)
    assert 2 * np.linalg.norm(speeds[:, 3:7], axis=1).max() == pytest.approx(1, rel=1e-3)
    assert (speeds[:, 7].max(), speeds[:, 8:].max()) == pytest.approx((0.1, 2))
    twists = np.array([command.twist[:3] for command in sent[1:]])
    np.testing.assert_allclose(np.abs(twists), speeds[:, :3], atol=1e-9)


def test_a_late_command_makes_no_long_step():
    bench = Bench()
    bench.run(0.3, lambda t: [at(t)])
    late = bench.teleop.command(bench.ticks * TICK, 5.0)
    assert np.linalg.norm(late.pose.position - bench.commands[-1].pose.position) < 0.0101


@pytest.mark.parametrize(
    ("settings", "reached"), [({}, 0.3), ({"y_max": 0.2}, 0.1), ({"y_max": -0.3}, 0.0)]
)
def test_the_workspace_bounds_it_and_pulls_nothing_in(settings, reached):
    bench = Bench(**settings)
    bench.run(3, lambda t: [at(t / 4)])
    np.testing.assert_allclose(bench.shift, (0, reached, 0), atol=1e-4)


DANGERS = {
    "covered": ("covered or lost", {"hands": lambda _: []}),
    "swapped": ("covered or lost", {"hands": lambda t: [at(0.15 + t, id_=2)]}),
    "swapped under one id": ("jumped", {"hands": lambda _: [at(-0.2)]}),
    "flipped": ("jumped", {"hands": lambda _: [at(0.15, roll=3)]}),
    "other side": ("jumped", {"hands": lambda _: [at(0.15, side="left")]}),
    "doubtful": ("doubtful", {"hands": lambda _: [at(0.15, confidence=0.3)]}),
    "hidden": ("doubtful", {"hands": lambda _: [at(0.15, seen=0.1)]}),
    "not a number": ("doubtful", {"hands": lambda _: [replace(at(), position=HOME * np.nan)]}),
    "no frames": ("camera or the tracker", {"hands": None}),
    "frozen camera": ("camera or the tracker", {"hands": lambda _: [at(0.15)], "stamp": 0.28}),
    "restarted": ("restarted", {"stamp": 0.0}),
    "late frames": ("old", {"delay": 2.0}),
    "no enable": ("teleop/enable", {"hands": lambda t: [at(0.15 + t)], "enable": None}),
}


@pytest.mark.parametrize(("words", "danger"), DANGERS.values(), ids=DANGERS)
def test_it_holds_says_why_and_waits_to_be_engaged_again(words, danger):
    bench = Bench(Retargeter(RIGHT_URDF))
    assert np.ptp(numbers(bench.run(0.3, lambda t: [at(t / 2, 0, FIST)]))[-2:], axis=0).any()
    held = bench.run(0.3, **danger)[8:]
    assert bench.teleop.state == "holding" and words in bench.teleop.status
    held += bench.run(2, lambda t: [at(0.15 + t / 10)])
    assert not np.ptp(numbers(held), axis=0).any() and not any(c.twist.any() for c in held)
    bench.run(0.02, enable=False)
    assert bench.run(0.1) and bench.teleop.state == "engaged"


def test_a_second_hand_takes_nothing_over():
    bench = Bench()
    bench.run(0.1)
    bench.run(1, lambda t: [at(t / 5, id_=2, confidence=1.0), at()])
    assert bench.teleop.state == "engaged" and not bench.shift.any()


def test_only_the_chosen_side_engages():
    bench = Bench(side="left")
    assert bench.run(0.2) == [] and bench.teleop.status == "waiting: no left hand is in view"


@pytest.mark.parametrize("frame", ["camera", "tool0"])
def test_it_needs_tf_to_engage_and_to_go_on(frame):
    bench = Bench()
    pose = bench.frames.pop(frame)
    assert bench.run(0.2) == [] and f"'{frame}'" in bench.teleop.status
    bench.frames[frame] = pose
    assert bench.run(0.2)
    del bench.frames[frame]
    bench.run(0.05)
    assert bench.teleop.state == "holding"


def test_without_an_arm_it_needs_no_tf_and_a_pinch_closes_the_gripper():
    bench = Bench(arm=False)
    bench.frames.clear()
    sent = bench.run(2, lambda _: [at(angles=PINCH)])
    assert sent[-1].pose is None and sent[0].width > 0.078 and sent[-1].width < 1e-4


def test_a_hidden_fingertip_closes_no_gripper():
    seen = np.where(np.arange(21) == 8, 0.05, 0.9)
    assert Bench().run(1, lambda _: [at(angles=PINCH, seen=seen)])[-1].width == 0.08


def test_fingers_start_from_what_the_robot_reports_while_it_does():
    bench = Bench(Retargeter(RIGHT_URDF))
    bench.teleop.report({"index_pip": 1.5, GRIPPER: 0.02, "elbow": 3.0}, 0.0)
    first = bench.run(0.1)[0]
    assert first.joints["index_pip"] == pytest.approx(1.48) and first.width == pytest.approx(0.021)
    bench.run(1, enable=False)
    assert bench.run(0.1) == [] and "stopped reporting" in bench.teleop.status


def test_a_workspace_that_is_inside_out_is_refused():
    with pytest.raises(InputError, match="z_min"):
        TeleopSettings(z_min=2.0)
