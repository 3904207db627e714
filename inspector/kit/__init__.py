"""What formats share: the `Format` and `Feed` interfaces, and the reading of logs and of stores."""
