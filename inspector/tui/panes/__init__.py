"""The parts of a screen that show one thing each, such as the steps."""
