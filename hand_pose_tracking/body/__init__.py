"""The stages of body tracking: motion, then detect, crop, pose and track."""
