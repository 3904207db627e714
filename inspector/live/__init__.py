"""Keeps a history up to date while it is watched: the scheduler, file events and the screen's snapshots."""
