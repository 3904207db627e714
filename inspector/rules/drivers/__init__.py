"""What to believe of the process that drives a conversation."""
