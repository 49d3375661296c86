"""Nodes, message conversion and markers."""
