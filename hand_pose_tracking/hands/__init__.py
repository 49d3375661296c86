"""The stages of hand tracking: find, crop, estimate."""
