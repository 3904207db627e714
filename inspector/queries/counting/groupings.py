"""The ways in which `summary --by` divides calls."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date

from msgspec.structs import replace

from inspector.model.digest import Call
from inspector.model.problem import InspectError
from inspector.model.vocabulary import Framing
from inspector.queries.counting.moments import days_of
from inspector.queries.counting.portions import GroupKey, Portion

UNKNOWN = "unknown"
NO_TOOL = "(no tool)"
DATES = ("day", "week", "month")
KEYS: Mapping[str, GroupKey] = {
    "model": lambda run, at, model: model or UNKNOWN,
    "conversation": lambda run, at, model: (run.id, run.lineage.full_name),
    "source": lambda run, at, model: run.source,
    "project": lambda run, at, model: run.project,
    "task": lambda run, at, model: run.facts.trial.task if run.facts.trial else UNKNOWN,
    "branch": lambda run, at, model: run.branch or UNKNOWN,
}
"""Each gives a group's key, or its key and its label."""
OF_WHOLE_RUNS = ("source", "project", "branch", "task")
"""A run that made no call is in one of these groups too."""
TIMES = (*DATES, "block")
GROUPINGS = (*KEYS, *TIMES, "tool")


def keys_in(by: str | None) -> list[str]:
    keys = by.split(",") if by else []
    if len(keys) > 2 or len(set(keys).intersection(GROUPINGS)) < len(keys):
        raise InspectError(f"--by takes one or two of {', '.join(GROUPINGS)}, as in project,model")
    return keys


def date_key(unit: str, later_by: float = 0.0) -> GroupKey:
    """A day is the local one, and a week is named for its Monday."""
    length = len("2026-12" if unit == "month" else "2026-12-31")
    names: dict[date, str] = {}

    def key(run: object, at: float | None, model: object) -> str:
        if at is None:
            return UNKNOWN
        day = date.fromtimestamp(at + later_by)  # noqa: DTZ012
        return names.get(day) or names.setdefault(day, days_of(unit, day)[0].isoformat()[:length])

    return key


def by_tool(portions: Iterable[Portion]) -> Iterator[tuple[Hashable, Portion]]:
    """Each tool call counts under its name. A step, with its cost, counts under the first tool that it asked for."""
    for portion in portions:
        groups: dict[str, list[Call]] = {}
        for call in portion.calls if portion.tally.tool_calls else ():
            for name, part in _parts_by_tool(call) if len(call.tools) > 1 else ((_first_tool(call), call),):
                groups.setdefault(name, []).append(part)
        if len(groups) > 1:
            yield from ((name, portion.only(calls)) for name, calls in groups.items())
        else:
            yield next(iter(groups), NO_TOOL), portion


def _first_tool(call: Call) -> str:
    return (call.tools[0].name or UNKNOWN) if call.tools else NO_TOOL


def _parts_by_tool(call: Call) -> Iterator[tuple[str, Call]]:
    only_tools = Call(call.seq, None, call.at, call.model, Framing.COMPLETE, None, 0, True, (), (), is_step=False)
    for at, name in enumerate(dict.fromkeys(tool.name for tool in call.tools)):
        tools = tuple(tool for tool in call.tools if tool.name == name)
        yield name or UNKNOWN, replace(only_tools if at else call, tools=tools)
