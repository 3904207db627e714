"""The bases of the values that are made for every record, or loaded for every conversation."""

from msgspec import Struct


class Frozen(Struct, frozen=True, gc=False):
    """An immutable value. Making one takes 0.15 µs, against 0.6 for a named tuple and more for a frozen dataclass."""


class Stored(Frozen, frozen=True, array_like=True):
    """An immutable value that the cache may hold. It is written as a list of its fields, without their names."""
