"""Wording for what many runs add up to."""
