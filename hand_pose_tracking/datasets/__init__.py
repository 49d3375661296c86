"""Labelled depth frames."""
