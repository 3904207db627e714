"""The table of conversations, for the screen and `list` alike."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from inspector.present import labels, units
from inspector.present.cost_text import money
from inspector.present.spans import Line, Span, Tone, clip, head, plain, width, width_of
from inspector.present.standing import reason, state_glyph, state_word
from inspector.present.table import Column, Table
from inspector.present.text import one_line
from inspector.rules.attention import urgency
from inspector.rules.short_ids import differs_at
from inspector.schema.amounts import moment_of
from inspector.schema.row import Row

_LONGEST_NAME, _AMPLE_NAME = 60, 25
_ROOM_FOR_BOTH_ENDS = 36
_ROOM_BEFORE_AN_ID = 30
_KEPT = " (kept)"


class Entry(NamedTuple):
    """What a cell is made from. `name`, `project` and `host` are already cut to their columns."""

    row: Row
    name: Line
    project: str
    host: str
    now: float


class ListColumn(NamedTuple):
    layout: Column
    cell: Callable[[Entry], Line]
    sort_key: Callable[[Row], Any]
    text: Callable[[Row], str] | None = None
    """If it has this, it is as wide as its longest text, and is left out where all rows have the same."""
    widest: int = 24


def _dim(text: str) -> Line:
    return [Span(text, Tone.DIM)]


def _of_text(layout: Column, text: Callable[[Row], str]) -> ListColumn:
    return ListColumn(layout, lambda entry: _dim(one_line(text(entry.row))), text, text)


def _of_amount(layout: Column, text: Callable[[Row], str], amount: Callable[[Row], float | None]) -> ListColumn:
    """The largest come first. The cell is empty until the whole conversation has been read."""

    def cell(entry: Entry) -> Line:
        return [] if entry.row.step_count is None else [Span(text(entry.row))]

    return ListColumn(layout._replace(right=True), cell, lambda row: -(amount(row) or 0))


def _host(row: Row) -> str:
    return one_line(row.host or "here")


def _models(row: Row) -> str:
    """Name the last model that it went over to, and count the others."""
    others = f" +{len(row.models) - 1}" if len(row.models) > 1 else ""
    return f"{row.models[-1].rpartition('/')[2].removeprefix('claude-')}{others}" if row.models else ""


def _reward(entry: Entry) -> Line:
    reward = entry.row.reward
    return [] if reward is None else [Span(units.reward(reward), Tone.PLAIN if reward else Tone.DIM)]


def _age(entry: Entry) -> Line:
    """A running conversation shows how long its turn has run. `~` is a date that only its file's time gives."""
    row = entry.row
    if row.running:
        return [Span(units.age(moment_of(row.turn_started_at), entry.now), Tone.LIVE)]
    age = units.age(row.last_active, entry.now)
    return _dim(f"~{age.removeprefix('<')}" if row.dated_by_file else age)


COLUMNS = {
    "name": ListColumn(
        Column("Conversation", 16, least=18), lambda entry: entry.name, lambda row: row.label.casefold()
    ),
    "urgency": ListColumn(Column("State", 11), lambda entry: [state_word(entry.row)], urgency),
    "reward": ListColumn(Column("Reward", 6, right=True), _reward, lambda row: -(row.reward or 0.0)),
    "host": ListColumn(Column("Host", 4, least=10), lambda entry: [Span(entry.host, Tone.ACCENT)], _host),
    "id": ListColumn(
        Column("Id", 8, spare=7, is_extra=True), lambda entry: _dim(one_line(entry.row.short_id)), lambda row: row.id
    ),
    "source": _of_text(Column("Source", 6, spare=3), lambda row: row.source),
    "project": ListColumn(
        Column("Project", 7, spare=2, least=9, ample=14),
        lambda entry: [Span(entry.project, Tone.ACCENT)],
        lambda row: row.project,
    ),
    "branch": _of_text(Column("Branch", 6, spare=9, is_extra=True), lambda row: row.branch or ""),
    "model": _of_text(Column("Model", 5, spare=8, is_extra=True), _models),
    "age": ListColumn(Column("Age", 4, right=True), _age, lambda row: -(row.last_active or 0.0)),
    "took": _of_amount(
        Column("Took", 6, spare=4, is_extra=True), lambda row: units.duration(row.seconds), lambda row: row.seconds
    ),
    "steps": _of_amount(
        Column("Steps", 5, spare=6, is_extra=True), lambda row: f"{row.step_count:,}", lambda row: row.step_count
    ),
    "tokens": _of_amount(
        Column("Tokens", 6, spare=5, is_extra=True),
        lambda row: units.count(row.tokens.total),
        lambda row: row.tokens.total,
    ),
    "cost": _of_amount(Column("Cost", 8, spare=1), lambda row: money(row.cost), lambda row: row.subtree_cost.usd),
    "reason": ListColumn(Column("Reason", 16, ample=44), lambda entry: reason(entry.row), lambda row: row.brief),
}


class ConversationTable:
    """Lays out these conversations in a width."""

    def __init__(self, listed: Sequence[Row], room: int, only: Collection[str] = COLUMNS) -> None:
        self._names = Counter(row.label for row in listed)
        self._differs_at = differs_at(one_line(name) for name in self._names)
        self._projects = _short_paths({row.project for row in listed if row.project})
        self._host_differs_at = differs_at(map(_host, listed))
        wanted = {
            "name": min(_LONGEST_NAME, max(map(self._wanted_width, listed), default=0)),
            "id": max((len(row.short_id) for row in listed), default=0),
            "host": min(20, max(map(width, self._host_differs_at), default=0)),
            "project": min(24, max(map(width, self._projects.values()), default=0)),
        }
        is_needless = {"project": len(self._projects) < 2, "host": not any(row.host for row in listed)}
        is_needless["reward"] = all(row.reward is None for row in listed)
        for key, column in COLUMNS.items():
            if column.text and key in only:
                texts = set(map(column.text, listed)) - {""}
                wanted[key], is_needless[key] = min(column.widest, max(map(width, texts), default=0)), len(texts) < 2
        self._keys = [key for key in COLUMNS if key in only and not is_needless.get(key)]
        layouts = [COLUMNS[key].layout for key in self._keys]
        layouts = [
            each._replace(width=max(each.width, wanted.get(key, 0)))
            for key, each in zip(self._keys, layouts, strict=True)
        ]
        if "reason" in only:
            layouts[0] = layouts[0]._replace(ample=max(_AMPLE_NAME, room // 4))
        else:  # The name takes what is left.
            layouts[0] = layouts[0]._replace(width=room, least=1)
        self._table = Table(layouts, room, gap=1)
        self._widths = {self._keys[at]: cells for at, cells in self._table.widths.items()}

    def heading(self, sort: str = "", *, reverse: bool = False) -> list[Span]:
        def title(key: str) -> Line:
            own = COLUMNS[key].layout.title
            if key != sort:
                return _dim(own)
            return [Span(f"{own[: self._widths[key] - 1]}{'↑' if reverse else '↓'}", Tone.STRONG)]

        return self._line(title)

    def column_at(self, x: int) -> str:
        return self._keys[self._table.column_at(x)]

    def row(self, row: Row, branch: str, now: float) -> list[Span]:
        """`branch` is the lines of the family's tree that go before the name."""
        project = "" if branch else labels.path_end(self._projects.get(row.project, ""), self._widths.get("project", 0))
        host = telling_part(_host(row), self._host_differs_at[_host(row)], self._widths.get("host", 0))
        entry = Entry(row, self._name(row, branch), project, host, now)
        return self._line(lambda key: COLUMNS[key].cell(entry))

    def _line(self, cell: Callable[[str], Line]) -> list[Span]:
        return self._table.row([cell(key) if key in self._widths else () for key in self._keys])

    def _tag(self, row: Row) -> str:
        """Conversations of one name are told apart by their ids."""
        is_ambiguous = self._names[row.label] > 1 and row.parent is None and row.id != row.label
        return f" {one_line(row.short_id)}" if is_ambiguous else ""

    def _wanted_width(self, row: Row) -> int:
        return (
            width(row.label)
            + 2 * min(9, row.depth)
            + 2
            + (4 if row.trouble_below else 0)
            + len(self._tag(row) + _KEPT * row.kept)
        )

    def _name(self, row: Row, branch: str) -> Line:
        name, below = one_line(row.label), row.trouble_below
        tag = "" if "id" in self._widths else self._tag(row)
        after = [
            Span(tag, Tone.DIM),
            Span(_KEPT if row.kept else "", Tone.DIM),
            Span(f" ✗{below}↓" if below else "", Tone.BAD),
        ]
        cells = self._widths["name"] - len(branch) - 2
        if cells - width_of(after) < min(width(name), _ROOM_BEFORE_AN_ID):
            after = after[1:]
        shown = telling_part(name, self._differs_at[name], cells - width_of(after))
        return [Span(branch, Tone.DIM), state_glyph(row), Span(f" {shown}"), *after]


def telling_part(name: str, differs_at: int, cells: int) -> str:
    """Cut a name to a width. If what sets it apart from the others would be lost, its shared start goes instead."""
    if width(name) > cells > 8 and differs_at < len(name) and width(name[: differs_at + 3]) >= cells:
        start = head(name, cells // 4).rpartition(" ")[0] if cells >= _ROOM_FOR_BOTH_ENDS else ""
        room = cells - width(start) - 1
        word_start = name.rfind(" ", 0, differs_at) + 1
        begin = min(max(word_start, differs_at + 3 - room), len(name) - room)
        # Where the rest is short, it begins at a whole word.
        begin = name.find(" ", begin - 1, word_start) + 1 or begin
        name = f"{start}…{name[begin:]}"
    return plain(clip([Span(name)], max(1, cells)))


def _short_paths(paths: Collection[str]) -> dict[str, str]:
    """Name each folder by its last part, or by its last two where that is not enough."""
    parts = {path: one_line(path).rstrip("/").split("/") for path in paths}
    uses = Counter(own[-1] for own in parts.values())
    return {path: "/".join(own[-1 if uses[own[-1]] == 1 else -2 :]) or "/" for path, own in parts.items()}


def searchable_text(row: Row) -> str:
    """Return all that a conversation's row can say, for a filter to look in."""
    said = (
        row.label,
        row.task,
        row.goal,
        row.id,
        row.source,
        row.host,
        row.project,
        row.branch,
        *row.models,
        row.brief,
    )
    said += (_KEPT,) if row.kept else ()
    words = filter(None, (row.verdict, row.cause, *(each.kind for each in row.warnings)))
    spelled = (f"{each} {labels.words(each)}" for each in words)
    return "\n".join((*filter(None, said), *spelled, state_word(row).text, money(row.cost))).casefold()
