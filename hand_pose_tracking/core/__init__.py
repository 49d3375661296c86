"""Frames, geometry, skeletons and errors: what everything else is built on."""
