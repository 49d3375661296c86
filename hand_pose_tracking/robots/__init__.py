"""From a tracked hand to a robot: URDFs, retargeting and teleoperation."""
