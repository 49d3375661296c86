import codecs

import numpy as np
import pytest
from mechanisms import LEFT_URDF, arm, coupled_hand, gripper, joint, robot, saved
from pytransform3d.urdf import UrdfTransformManager

from hand_pose_tracking import InputError, Retargeter
from hand_pose_tracking.robots.chain import link_positions
from hand_pose_tracking.robots.urdf import read_urdf

HAND = robot(coupled_hand())


def assert_same_kinematics_as_pytransform3d(path):
    ours, theirs, rng = read_urdf(path), UrdfTransformManager(), np.random.default_rng(0)
    theirs.load_urdf(path.read_text())
    links, moving = list(ours.paths), [j for j in ours.joints.values() if j.moves]
    pose = {
        j.name: rng.uniform(0.8 * j.lower + 0.2 * j.upper, 0.2 * j.lower + 0.8 * j.upper)
        for j in moving
    }
    for j in moving:
        theirs.set_joint(j.name, j.multiplier * pose[j.driver] + j.offset)
    expected = [theirs.get_transform(link, links[0])[:3, 3] for link in links]
    np.testing.assert_allclose(link_positions(ours, links, [pose])[0], expected, atol=1e-9)


def test_kinematics_agree_with_another_library(tmp_path):
    skew = joint("skew", "elbow", "0.1 0.2 0.3", axis="0.6 0 -0.8", rpy="1 2 3")
    text = robot(arm(), coupled_hand(palm="flange"), skew, gripper("skew"))
    for path in (saved(tmp_path, text), LEFT_URDF):
        assert_same_kinematics_as_pytransform3d(path)


@pytest.mark.parametrize("name", ["allegro", "leap", "shadow"])
def test_kinematics_of_real_robots_agree_with_another_library(name, data):
    assert_same_kinematics_as_pytransform3d(data / "robots" / f"{name}_hand_left.urdf")


def test_a_mimic_of_a_mimic_follows_the_driven_joint(tmp_path):
    third = joint("c", "b", "0 0 0", extra='<mimic joint="b" multiplier="3" offset="1"/>')
    text = robot(gripper().replace('joint="a"', 'joint="a" multiplier="2" offset="0.5"'), third)
    last = read_urdf(saved(tmp_path, text)).joints["c"]
    assert (last.driver, last.multiplier, last.offset) == ("a", 6, 2.5)


def rooted(attributes):
    return HAND.replace("<robot ", f"<robot {attributes} ")


XACRO = rooted('xmlns:xacro="http://www.ros.org/wiki/xacro"')
EXTRAS = (
    '<transmission name="m"><joint name="t_0"/></transmission><gazebo><link name="x"/></gazebo>'
)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + HAND.replace("><", ">\r\n<").encode(),
        HAND.encode("utf-16"),
        b"\n  " + HAND.encode(),
        XACRO.encode(),
        rooted('xmlns="http://www.ros.org"').encode(),
        HAND.replace("</robot>", f"{EXTRAS}<!-- ${{size}} --></robot>").encode(),
        HAND.replace('xyz="0 1 0"', 'xyz=" 0\t2.0e0  0 "').encode(),
    ],
    ids=["windows", "utf-16", "blank line", "expanded xacro", "namespace", "extras", "loose axis"],
)
def test_files_as_they_are_saved_give_the_same_robot(content, tmp_path):
    (path := tmp_path / "saved.urdf").write_bytes(content)
    found, clean = Retargeter(path), Retargeter(saved(tmp_path, HAND))
    assert str(found) == str(clean)
    np.testing.assert_allclose(found.outline()["index"], clean.outline()["index"])


BROKEN = {
    "xacro robot.urdf": XACRO.replace("</robot>", '<xacro:finger name="a"/></robot>'),
    "is a xacro file": HAND.replace("0.045", "${length}"),
    "line 2": HAND[:300],
    "no element found": "",
    "<sdf>, not <robot>": "<sdf/>",
    "no links": "<robot/>",
    "link 'palm', which does not exist": robot(gripper("palm")),
    "2 links are named 'a'": robot(gripper(), gripper()),
    "no joint connects": robot(gripper(), '<link name="loose"/>'),
    "form a loop": robot(joint("p", "q", "0 0 0"), joint("q", "p", "0 0 0")),
    "child of both": robot(gripper().replace('child link="b"', 'child link="a"')),
    "'hinge', not one of": HAND.replace("revolute", "hinge"),
    "has no <limit>": HAND.replace("<limit", "<limits"),
    "limits from 1 to 0": robot(joint("p", "base", "0 0 0", limits=(1, 0))),
    "axis of length 0": robot(joint("p", "base", "0 0 0", axis="0 0 0")),
    "0,045.*not 3 numbers": HAND.replace("0.045", "0,045"),
    "nan.*not 3 numbers": HAND.replace("0.045", "nan"),
    "mimics 'z'": robot(gripper().replace('joint="a"', 'joint="z"')),
    "circle of mimic": robot(gripper().replace("</joint>", '<mimic joint="b"/></joint>', 1)),
    "needs <parent": HAND.replace("<parent", "<mother"),
    "Found no hand": robot(arm()),
    "more than 2000 joints": robot(*(joint(f"j{n}", "base", "0 0 0") for n in range(2001))),
}


@pytest.mark.parametrize(("cause", "text"), BROKEN.items(), ids=BROKEN)
def test_a_broken_file_is_refused_with_its_cause(cause, text, tmp_path):
    with pytest.raises(InputError, match=cause):
        Retargeter(saved(tmp_path, text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.urdf does not exist"):
        Retargeter(tmp_path / "nothing.urdf")
