"""Reads feeds into digests, and into detail for the conversations that are opened."""
