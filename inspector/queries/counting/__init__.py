"""What calls add up to: totals, their groups, and why the bill moved."""
