from types import SimpleNamespace as Fields

import numpy as np
import pytest

from hand_pose_tracking.cameras.calibration import Calibration
from hand_pose_tracking.cameras.extrinsics import StaticTransforms
from hand_pose_tracking.cameras.pairing import FOR_BODIES, FOR_HANDS, PATIENCE, LivePairs, paired
from hand_pose_tracking.cameras.settings import CameraSettings
from hand_pose_tracking.core.frame import Frame


def stamps(rate, seconds=1.0, offset=0.0):
    return [round((1 + offset + n / rate) * 1e9) for n in range(round(rate * seconds))]


def live(leads, partners, delay, tolerance):
    """Each lead's partner and its wait, when partners arrive `delay` seconds after their stamps."""
    pairs, got = LivePairs(tolerance), []
    events = [(s / 1e9, pairs.add_lead, s) for s in leads]
    events += [(s / 1e9 + delay, pairs.add_partner, s) for s in partners]

    def take(now):
        got.extend((lead, partner, now - lead / 1e9) for lead, partner in pairs.ready(now))

    for now, add, stamp in sorted(events, key=lambda event: event[0]):
        while pairs.deadline is not None and pairs.deadline < now:
            take(pairs.deadline)
        add(stamp, stamp, now)
        take(now)
    while pairs.deadline is not None:
        take(pairs.deadline)
    assert [lead for lead, *_ in got] == leads
    return [partner for _, partner, _ in got], np.array([wait for *_, wait in got])


@pytest.mark.parametrize("tolerance", [FOR_HANDS, FOR_BODIES])
@pytest.mark.parametrize(("rate", "delay"), [(15, 0.01), (30, 0.025), (30, -0.02), (90, 0.03)])
def test_an_image_gets_the_partner_of_its_stamp_whichever_comes_first(rate, delay, tolerance):
    partners, waits = live(stamps(rate), stamps(rate), delay, tolerance)
    assert partners == stamps(rate)
    assert waits.max() <= max(delay, 0) + 1e-6


@pytest.mark.parametrize("tolerance", [FOR_HANDS, FOR_BODIES])
@pytest.mark.parametrize("rates", [(30, 30), (30, 15), (15, 30), (90, 30), (30, 6)])
@pytest.mark.parametrize("offset", [0.001, -0.007, 0.012])
def test_topics_and_recordings_pair_alike(rates, offset, tolerance):
    leads, others = stamps(rates[0]), stamps(rates[1], offset=offset)
    both = (zip(each, each, strict=True) for each in (leads, others))
    recorded = [partner for _, partner in paired(*both, tolerance)]
    nearest = [min(others, key=lambda other: abs(other - lead)) for lead in leads]
    assert recorded == [
        other if abs(other - lead) <= tolerance else None
        for lead, other in zip(leads, nearest, strict=True)
    ]
    if tolerance == FOR_HANDS or rates[1] >= 15:  # else the nearest comes after the patience
        settled = rates[0] // 3  # once the other stream's rate is known
        assert live(leads, others, 0.003, tolerance)[0][settled:] == recorded[settled:]


@pytest.mark.parametrize("others", [[], stamps(30), stamps(30, offset=-500)])
def test_colour_that_is_absent_late_or_on_another_clock_holds_up_only_the_start(others):
    partners, waits = live(stamps(30), others, 4 / 30, FOR_HANDS)
    assert not any(partners)
    assert waits.max() <= PATIENCE + 1e-6 and waits[2:].max() < 1e-6


def test_pairing_resumes_after_a_pause_of_one_stream():
    others = stamps(30)[:10] + stamps(30)[20:]
    partners, waits = live(stamps(30), others, 0.01, FOR_HANDS)
    assert partners == others[:10] + [None] * 11 + others[11:]
    assert waits[12:20].max() < 1e-6


def test_the_first_frame_of_a_bag_s_next_round_waits_for_its_partner():
    pairs = LivePairs(FOR_HANDS)
    for number, stamp in enumerate(stamps(30) * 2):
        pairs.add_lead(stamp, "depth", now := number / 30)
        assert pairs.ready(now) == []
        pairs.add_partner(stamp, stamp, now + 0.01)
        assert pairs.ready(now + 0.01) == [("depth", stamp)]


def transforms(*links):
    tree = StaticTransforms()
    stamped = [
        Fields(
            header=Fields(frame_id=parent),
            child_frame_id=child,
            transform=Fields(
                translation=Fields(**dict(zip("xyz", shift, strict=True))),
                rotation=Fields(**dict(zip("xyzw", turn, strict=True))),
            ),
        )
        for parent, child, shift, turn in links
    ]
    tree.add(Fields(transforms=stamped))
    return tree


STILL, OPTICAL, HERE = (0, 0, 0, 1), (-0.5, 0.5, -0.5, 0.5), (0, 0, 0)
REALSENSE = [
    ("link", "depth", HERE, OPTICAL),
    ("/link", "colour_body", (0, 0.015, 0), STILL),
    ("colour_body", "colour", HERE, OPTICAL),
]


def test_extrinsics_are_found_through_a_shared_parent():
    tree = transforms(*REALSENSE, ("a", "b", HERE, STILL), ("b", "a", HERE, STILL))
    # The colour sensor is to the left, so it sees points further to the right.
    assert tree.between("depth", "colour") @ (0, 0, 1, 1) == pytest.approx((0.015, 0, 1, 1))
    assert tree.between("depth", "a") is None and tree.between("depth", "unheard_of") is None


def joined(tree, *, mirrored=False, lens=Calibration.of_intrinsics(90, 90, 75, 40)):  # noqa: B008
    settings = CameraSettings(mirrored=mirrored)
    depth = settings.depth(np.ones((48, 64), np.uint16), Calibration.of_intrinsics(50, 50, 30, 20))
    colour = settings.colour_frame(0, "colour", np.zeros((90, 160, 3), np.uint8), lens)
    return settings.joined(Frame(0, "depth", depth), colour, tree.between("depth", "colour"))


def test_a_mirrored_pair_of_cameras_is_flipped_back_as_a_whole():
    tree, point = transforms(*REALSENSE), np.array([0.1, 0.05, 0.6])
    column, row = joined(tree).colour.project(point)
    flipped = joined(tree, mirrored=True).colour.project(point * (-1, 1, 1))
    assert flipped == pytest.approx((159 - column, row))


def test_colour_is_not_related_to_depth_by_guessing():
    assert joined(transforms()).colour is None
    assert joined(transforms(("depth", "colour", (2, 0, 0), STILL))).colour is None
    assert joined(transforms(*REALSENSE), lens=None).colour is None
    assert joined(transforms(*REALSENSE), lens=Calibration((0,) * 9)).colour is None
