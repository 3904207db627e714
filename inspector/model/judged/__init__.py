"""What the rules make of a digest."""
