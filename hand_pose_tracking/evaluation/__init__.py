"""Metrics, reports, experiments and benchmarks."""
