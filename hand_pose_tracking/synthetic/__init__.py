"""Rendered people in rooms, as depth cameras see them."""
