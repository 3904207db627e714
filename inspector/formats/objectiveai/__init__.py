"""ObjectiveAI function executions, as JSON Lines, SSE or one unary document."""

import re

from inspector.plugin import FileStart, Format, Match
from inspector.plugin.advanced import SingleFeed, records_end
from inspector.plugin.fields import text

_OBJECT = re.compile(rb'"object"\s*:\s*"(?:scalar|vector)\.function\.execution(?:\.chunk)?"')
_TASKS = re.compile(rb'"tasks"\s*:\s*\[')


def _match(start: FileStart) -> Match:
    if any(text(record.get("object")).endswith(("function.execution", "execution.chunk")) for record in start.records):
        return Match.CERTAIN
    # The key that names the format may come at the very end of a long document.
    has_tasks = _TASKS.search(start.data)
    if _OBJECT.search(start.data) or (has_tasks and _OBJECT.search(records_end(start.path, 1 << 16))):
        return Match.WEAK
    return Match.NO


def _open(start: FileStart) -> SingleFeed:
    from inspector.formats.objectiveai.feed import ExecutionFeed  # It takes 3 ms to import.

    return SingleFeed(ExecutionFeed(start.path))


FORMAT = Format(
    "objectiveai",
    "an ObjectiveAI function execution (JSON Lines, SSE or one document)",
    _match,
    _open,
)
