"""What yog-inspect does for its operator, beyond showing: going to an agent, resuming one, and calling for help."""
