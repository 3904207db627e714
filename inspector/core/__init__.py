"""The rules, as pure functions over frozen values. Nothing here touches a disk, reads a clock or knows a format.

Values are named tuples: a summary makes a dozen for each of 100,000 steps, and a frozen dataclass takes about three
times as long to construct.
"""
