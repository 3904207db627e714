"""Looks up what a model's tokens cost."""
