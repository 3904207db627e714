"""Finds where runs are, and which format each is in."""
