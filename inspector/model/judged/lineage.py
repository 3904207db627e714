"""A conversation's place in its family."""

from collections.abc import Iterator
from itertools import islice
from typing import final

_NAMED = 8


@final
class Lineage:
    """Each links to its parent's, so a deep chain of children takes memory in proportion to its length."""

    __slots__ = ("above", "depth", "index", "key", "label", "path")

    def __init__(self, key: str, path: str, label: str, above: "Lineage | None" = None, index: int = 0) -> None:
        self.key, self.path, self.label, self.above, self.index = key, path, label, above, index
        self.depth: int = above.depth + 1 if above else 0

    @property
    def task_path(self) -> tuple[int, ...]:
        """The child indexes from the root, in order of birth."""
        return tuple(reversed([each.index for each in self._upwards() if each.above]))

    @property
    def trail(self) -> tuple[str, ...]:
        """The names from the root down."""
        return tuple(reversed([each.label for each in self._upwards()]))

    @property
    def full_name(self) -> str:
        """The names of its nearest ancestors, and then its own."""
        if self.above is None:
            return self.label
        names = [each.label for each in islice(self._upwards(), _NAMED + 1)]
        return " › ".join(reversed(names if len(names) <= _NAMED else [*names[:_NAMED], "…"]))

    def _upwards(self) -> Iterator["Lineage"]:
        lineage: Lineage | None = self
        while lineage:
            yield lineage
            lineage = lineage.above
