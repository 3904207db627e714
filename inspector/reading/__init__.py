"""Decides what to read and when, and turns it into frozen snapshots for the commands and the screen."""
