"""Each command has a module here, whose `run` returns the exit code."""
