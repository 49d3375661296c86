"""Teleoperation's state machine: when a hand may move a robot, and why it may not."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.hands.hand import Hand
from hand_pose_tracking.robots.motion import ArmMotion, FingerMotion, Pose
from hand_pose_tracking.robots.retargeter import Retargeter
from hand_pose_tracking.robots.settings import TeleopSettings

RELEASE_SECONDS = 1.0
"""A silence of the enable signal that counts as letting go. A shorter one may be the network's."""
REPEAT_SECONDS = 0.5
"""How long a held command is repeated. After that, others may move the robot."""
STALE_SECONDS = 0.5
"""The age at which the robot's reports of itself no longer count."""
LONGEST_STEP = 0.04
"""Seconds of movement in one command, however late it is."""
LEAP_METRES, LEAP_RADIANS = 0.12, 1.2
"""No hand moves or turns so far from one frame to the next."""
OTHER_CLOCK = 3600.0
"""Stamps that are older than this are a camera's uptime or a recording's, and tell no delay."""
GRIPPER = ""
"""The gripper's name among the joints."""


class _UnsafeError(Exception):
    """Its message is the reason to hold."""


@dataclass(frozen=True)
class Command:
    pose: Pose | None
    """None without an arm."""
    twist: np.ndarray
    """Linear and angular velocity in the base frame."""
    width: float
    joints: dict[str, float]


@dataclass(frozen=True)
class HandFrame:
    hands: Sequence[Hand]
    frame_id: str
    stamp: float
    delay: float = 0.0
    """The stamp's age on arrival."""


class Teleop:
    """Goes from `idle` through `waiting` to `engaged`, and on any doubt to `holding`.

    Only letting go of the enable signal leads out of `holding`. Every `now` is of one steady clock.
    `locate` gives a frame's present pose (4, 4) in the base frame, or None.
    """

    def __init__(
        self,
        settings: TeleopSettings,
        locate: Callable[[str], np.ndarray | None],
        retargeter: Retargeter | None = None,
    ) -> None:
        self._settings, self._locate, self._retargeter = settings, locate, retargeter
        self.state, self.reason = "idle", "teleop/enable is not pressed"
        self._fingers = FingerMotion(settings, retargeter)
        self._arm: ArmMotion | None = None
        self._followed: tuple[Hand, HandFrame] | None = None
        self._reports: dict[str, tuple[float, float]] = {}
        self._enabled_at = self._seen_at = self._moved_at = -math.inf
        self._last_stamp = math.nan

    @property
    def status(self) -> str:
        advice = ". Release teleop/enable and press it again" if self.state == "holding" else ""
        return f"{self.state}: {self.reason}{advice}"

    def enable(self, pressed: bool, now: float) -> None:
        self._watch(now)
        if not pressed:
            self.state, self.reason = "idle", "teleop/enable is not pressed"
        else:
            self._enabled_at = now
            if self.state == "idle":
                self.state, self.reason = "waiting", "for a hand"

    def report(self, positions: Mapping[str, float], now: float) -> None:
        """The robot's own joint positions, and its gripper's width as `GRIPPER`."""
        own = (GRIPPER, *(self._retargeter.driven_names if self._retargeter else ()))
        for name in own:
            if math.isfinite(positions.get(name, math.nan)):
                self._reports[name] = positions[name], now

    def see(self, frame: HandFrame, now: float) -> None:
        self._watch(now)
        if frame.stamp == self._last_stamp:
            return  # A frozen camera's frames feed no watchdog.
        self._seen_at, self._last_stamp = now, frame.stamp
        try:
            if self.state == "waiting":
                self._engage(frame, now)
            elif self.state == "engaged":
                self._follow(frame)
        except (_UnsafeError, InputError) as error:
            self.refuse(str(error).rstrip("."))

    def refuse(self, reason: str) -> None:
        if self.state in ("waiting", "engaged"):
            self.state, self.reason = "holding" if self.state == "engaged" else "waiting", reason

    def command(self, now: float, elapsed: float) -> Command | None:
        """What to send, if anything. `elapsed` is the robot's time since the last call."""
        self._watch(now)
        twist, arm = np.zeros(6), self._arm
        if self.state == "engaged":
            self._moved_at, seconds = now, min(max(elapsed, 0.0), LONGEST_STEP)
            self._fingers.advance(seconds)
            if arm:
                arm.advance(seconds)
                twist = arm.twist
        elif now - self._moved_at > REPEAT_SECONDS:
            return None
        return Command(arm.pose if arm else None, twist, self._fingers.width, self._fingers.joints)

    def _watch(self, now: float) -> None:
        """Before every input too: one that comes late must not hide the gap before it."""
        settings, silence = self._settings, now - self._enabled_at
        if silence > settings.enable_timeout:
            self.refuse(f"teleop/enable did not come for {settings.enable_timeout:g} s")
            if silence > RELEASE_SECONDS and self.state != "idle":
                self.state, self.reason = "idle", "teleop/enable has stopped coming"
        elif now - self._seen_at > (
            settings.hand_timeout if self.state == "engaged" else STALE_SECONDS
        ):
            self.refuse("no new frames come on hands: the camera or the tracker has stopped")

    def _engage(self, frame: HandFrame, now: float) -> None:
        settings = self._settings
        if now - self._enabled_at > settings.enable_timeout:
            return
        if not (hands := [hand for hand in frame.hands if settings.side in ("any", hand.side)]):
            raise _UnsafeError(f"no {settings.side} hand is in view".replace(" any", ""))
        hand = max(hands, key=lambda hand: hand.confidence)
        self._check(hand, frame)
        if stale := [name for name, (_, at) in self._reports.items() if now - at > STALE_SECONDS]:
            raise _UnsafeError(f"the robot has stopped reporting {stale[0] or 'its gripper'}")
        if settings.arm:
            robot = Pose.of(self._located(settings.end_effector_frame))
            self._arm = ArmMotion(settings, robot, self._palm(hand, frame))
        present = {name: position for name, (position, _) in self._reports.items()}
        self._fingers.start(present.get(GRIPPER), present)
        self._fingers.follow(hand, frame.stamp)
        self._followed = hand, frame
        self.state, self.reason = "engaged", f"following {hand.side} hand {hand.id}"

    def _follow(self, frame: HandFrame) -> None:
        assert self._followed
        last, last_frame = self._followed
        if frame.stamp < last_frame.stamp or frame.frame_id != last_frame.frame_id:
            raise _UnsafeError("the camera's stream has restarted")
        if not (hand := next((hand for hand in frame.hands if hand.id == last.id), None)):
            raise _UnsafeError(f"hand {last.id} is covered or lost")
        self._check(hand, frame)
        alignment = abs(float(hand.orientation @ last.orientation))
        if (
            hand.side != last.side
            or math.dist(hand.position, last.position) > LEAP_METRES
            or alignment < math.cos(LEAP_RADIANS / 2)
        ):
            raise _UnsafeError(f"hand {last.id} has jumped, and may be another")
        if self._arm:
            self._located(self._settings.end_effector_frame)
            self._arm.follow(self._palm(hand, frame))
        self._fingers.follow(hand, frame.stamp)
        self._followed = hand, frame

    def _check(self, hand: Hand, frame: HandFrame) -> None:
        settings, shape = self._settings, (len(hand.skeleton.joints), 3)
        if settings.max_delay < frame.delay < OTHER_CLOCK:
            raise _UnsafeError(f"the frames are more than {settings.max_delay:g} s old")
        if self._retargeter and hand.skeleton.landmarks is None:
            raise _UnsafeError(f"the {hand.skeleton.name} skeleton has too few joints for a URDF")
        sound = (
            hand.joints.shape == shape
            and hand.joint_confidence.shape == shape[:1]
            and math.isfinite(hand.joints.sum() + hand.position.sum())
            and abs(math.hypot(*hand.orientation) - 1) < 0.01
        )
        if not (
            sound
            and hand.confidence >= settings.min_confidence
            and hand.joint_confidence.mean() >= settings.min_joint_confidence
        ):
            raise _UnsafeError(f"hand {hand.id} is doubtful")

    def _located(self, frame_id: str) -> np.ndarray:
        pose = self._locate(frame_id)
        if pose is None or not np.isfinite(pose).all():
            raise _UnsafeError(f"TF has no fresh '{frame_id}' in '{self._settings.base_frame}'")
        return pose

    def _palm(self, hand: Hand, frame: HandFrame) -> Pose:
        camera = Pose.of(self._located(frame.frame_id))
        position = camera.position + camera.rotation.apply(hand.position)
        return Pose(position, camera.rotation * Rotation.from_quat(hand.orientation))
