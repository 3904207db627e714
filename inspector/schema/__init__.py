"""The public types: what Python is given, what `--json` prints, and what another machine sends.

They are promises, so every field that is added gets a default.
"""
