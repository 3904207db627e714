"""Reads harnesses that keep a run as one JSON document, and write all of it again whenever it changes."""
