"""The operating system, looked at passively. Nothing here writes where it reads, takes a lock or sends a signal."""
