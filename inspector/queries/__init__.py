"""Filters, sorts, totals and searches a history. The commands, the screen and the Python interface all call these."""
