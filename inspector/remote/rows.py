"""The list of several hosts' conversations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from inspector.model.vocabulary import State, Verdict
from inspector.remote.host import Host
from inspector.rules.attention import UNREACHABLE
from inspector.schema.amounts import time_of
from inspector.schema.row import Row


def with_unique_short_ids(rows: Sequence[Row]) -> list[Row]:
    """Each host knows which short ids are unique there. Where two hosts chose the same, the whole ids are used."""
    uses = Counter(short for short, _ in {(row.short_id, row.id) for row in rows})
    return [row if uses[row.short_id] == 1 else replace(row, short_id=row.id) for row in rows]


def unreachable(host: Host, failure: str, since: float) -> Row:
    """Return the row that stands for a host which gave no answer, or no whole one."""
    return Row(
        id="",
        label=host.label,
        full_name="no answer",
        source="",
        host=host.name,
        path="",
        project="",
        state=State.STOPPED,
        verdict=Verdict.FAILED,
        message=f"{host.label} cannot be read: {failure.rstrip('.')}. Its runs may be missing here.",
        gist=failure,
        attention=UNREACHABLE,
        needs_you=True,
        advice="It is asked again by itself.",
        last_activity_at=time_of(since),
    )
