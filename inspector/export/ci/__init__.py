"""Writes reports for CI servers."""
