"""Passes every string in the model's values through a redactor, before any wording cuts or escapes it."""

from functools import cache
from typing import Any, TypeVar, cast

from msgspec.structs import astuple

from inspector.export.redaction.secrets import Redactor
from inspector.model.conversation import Judgement
from inspector.model.error import Error
from inspector.model.facts import Facts
from inspector.model.frozen import Frozen
from inspector.model.lineage import Lineage
from inspector.model.tool import Tool
from inspector.present.text import without_spelled_csi

_Value = TypeVar("_Value")
_ESCAPED_ALREADY = (Error, Facts, Judgement, Tool)
"""The strings of these were sanitised or encoded as they were read, so their colour codes are spelled out."""


def cleaned(value: _Value, redactor: Redactor) -> _Value:
    """Return a copy of some of the model's values, without secrets or colour codes. What was shared stays shared."""
    return cast(_Value, _Cleaner(redactor).copy(value))


class _Cleaner:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor, self._clean_text = redactor, cache(redactor.__call__)
        self._copies: dict[int, Any] = {}

    def copy(self, value: Any) -> Any:
        if type(value) is str:
            return self._clean_text(value)
        if type(value) is dict:
            return self._redactor.json(value)
        if type(value) is Lineage:
            return self._lineage(value)
        if not isinstance(value, tuple | list | Frozen):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._container(value)
        return self._copies[id(value)]

    def _container(self, value: Any) -> Any:
        kind = type(value)
        parts = [self.copy(each) for each in (astuple(value) if isinstance(value, Frozen) else value)]
        if kind in _ESCAPED_ALREADY:
            parts = [without_spelled_csi(each) if type(each) is str else each for each in parts]
        return kind(parts) if kind in (tuple, list) else kind(*parts)

    def _lineage(self, own: Lineage) -> Any:
        """Copy a lineage without recursion, since a chain of children can be thousands deep."""
        uncopied = []
        above: Lineage | None = own
        while above and id(above) not in self._copies:
            uncopied.append(above)
            above = above.above
        for each in reversed(uncopied):
            label = without_spelled_csi(self._clean_text(each.label))
            self._copies[id(each)] = Lineage(label, self._copies.get(id(each.above)), each.index)
        return self._copies[id(own)]
