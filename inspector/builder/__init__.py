"""The one builder, which folds every format's events into conversations and steps."""
