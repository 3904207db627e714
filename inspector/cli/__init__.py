"""Arguments, and the commands that print. Only `screen` leads to Textual."""
