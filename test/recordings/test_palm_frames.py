from types import SimpleNamespace

from hand_pose_tracking.recordings.palm_frames import PalmFrames


def seen(**sides):
    return [SimpleNamespace(id=int(name[1:]), side=side) for name, side in sides.items()]


def test_a_frame_stays_with_its_hand_while_the_id_lives():
    frames = PalmFrames()
    both = {1: "left_palm", 2: "left_palm_2"}
    assert frames.update(seen(h2="left", h1="left"), {1, 2}) == both
    assert frames.update(seen(h2="left"), {1, 2}) == {2: "left_palm_2"}
    assert frames.update(seen(h3="left"), {1, 2, 3}) == {3: "left_palm_3"}
    assert frames.update(seen(h1="left", h2="left"), {1, 2}) == both
    assert frames.update(seen(h2="left"), {2}) == {2: "left_palm_2"}
    assert frames.update(seen(h4="left", h2="left"), {2, 4}) == {4: "left_palm", 2: "left_palm_2"}


def test_a_hand_whose_side_is_put_right_gives_its_frame_back():
    frames = PalmFrames()
    frames.update(seen(h1="left"), {1})
    assert frames.update(seen(h1="right", h2="left"), {1, 2}) == {1: "right_palm", 2: "left_palm"}
