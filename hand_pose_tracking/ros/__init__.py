"""Nodes, message conversion and markers: the only code that imports ROS."""
