"""The one kinematic hand, which the renderer, the data sets and the tracker share."""
