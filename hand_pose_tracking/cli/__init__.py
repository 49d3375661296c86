"""The `hand-pose` command."""
