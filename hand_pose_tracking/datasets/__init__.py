"""Labelled data sets of hands and bodies."""
