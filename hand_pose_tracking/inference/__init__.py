"""Loading and running weights."""
