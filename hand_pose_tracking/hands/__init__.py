"""Hands: `detect` finds candidates, and `track` decides which are hands and follows them."""
