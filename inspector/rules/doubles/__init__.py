"""Leaves out the second log of a run that has two."""
