"""Replaces the secrets in whatever is handed on."""
