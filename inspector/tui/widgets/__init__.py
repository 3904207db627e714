"""The building blocks of the panes."""
