"""Writes the page that `export` makes."""
