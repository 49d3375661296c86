"""Turns a graph's convolutional trunk into 8-bit arithmetic, which is twice as fast on a CPU."""
