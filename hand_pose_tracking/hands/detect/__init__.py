"""The first stage: from a frame to candidates for hands."""
