"""The retargeter's state from frame to frame: filter, goals and solver in turn."""

import math

import numpy as np

from hand_pose_tracking.kinematics.hand import AVERAGE_BASES, AVERAGE_LENGTHS, USUAL, forward
from hand_pose_tracking.robots.chain import points_at
from hand_pose_tracking.robots.goals import aim, plan
from hand_pose_tracking.robots.grip import opening
from hand_pose_tracking.robots.hand import RobotHand
from hand_pose_tracking.robots.smoothing import observe, unseen_operator
from hand_pose_tracking.robots.solver import solve

WORSE, SLIGHT = 1.3, 0.03
"""A ratio and a difference of the solver's costs."""


class Follower:
    def __init__(self, hand: RobotHand) -> None:
        self.hand = hand
        if hand.closed is None:
            self._mapping, self._problem = plan(hand)
        # Compiling takes seconds, which the first frame must not wait for.
        relaxed = forward(AVERAGE_BASES, AVERAGE_LENGTHS, USUAL)[0].reshape(20, 3)
        self.reset()
        self.follow(np.vstack([np.zeros(3), relaxed]), 1.0, 1.0)

    def reset(self) -> None:
        self._positions = self.hand.opened.copy()
        self._least_cost = -1.0
        """Since the last fresh start."""
        self._operator = unseen_operator()

    def follow(self, joints: np.ndarray, sign: float, interval: float) -> np.ndarray:
        """The positions of the driven joints."""
        hand = self.hand
        if not observe(self._operator, joints, sign, interval):
            return self._positions
        if hand.closed is None:
            aim(self._mapping, self._operator.digits, self._problem)
            self._solve()
        else:
            share = opening(math.dist(*self._operator.digits[:2, 3].tolist()))
            between = hand.closed + share * (hand.opened - hand.closed)
            self._positions = between.clip(hand.chain.lower, hand.chain.upper)
        return self._positions

    def _solve(self) -> None:
        """From the last positions; and afresh when those have led astray, as by a knuckle that
        buckled backwards."""
        chain = self.hand.chain
        cost = solve(chain, self._problem, self._positions)
        if cost > WORSE * self._least_cost + SLIGHT:
            fresh = (chain.lower + chain.upper) / 2
            if (other := solve(chain, self._problem, fresh)) < cost - SLIGHT:
                self._positions, cost = fresh, other
            self._least_cost = cost
        self._least_cost = min(self._least_cost, cost)

    def outline(self) -> dict[str, np.ndarray]:
        hand = self.hand
        opened, points = (
            points_at(hand.chain, p) @ hand.axes.T for p in (hand.opened, self._positions)
        )
        fingers = list(hand.fingers.values())[hand.closed is None :]
        bases, tips = (opened[[finger.points[end] for finger in fingers]] for end in (0, -1))
        # A palm is about as long as its fingers, and its frame is half way along it.
        half = np.array([max(np.median(tips[:, 0] - bases[:, 0]), 0.04) / 2, 0, 0])
        centre = np.array([bases[:, 0].max(), *bases[:, 1:].mean(0)]) - half
        mirror = (1, 1 if self._operator.rightness[0] >= 0 else -1, 1)
        return {
            name: np.vstack([-half, points[finger.points] - centre]) * mirror
            for name, finger in hand.fingers.items()
        }
