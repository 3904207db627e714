"""Prints flat rows as CSV by RFC 4180, with cells that a spreadsheet will not evaluate."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice

from inspector.cli.output import Output
from inspector.present import labels, units
from inspector.system.json_values import Json

STEP_COLUMNS = (
    *("conversation", "name", "source", "parent", "state", "seq", "framing", "ending", "stop_reason"),
    *("raw_stop_reason", "attempts", "attempt_open", "attempts_exact", "unit", "model", "started_at", "ended_at"),
    *("prompt_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd", "cost_basis"),
    *("tool_count", "failed_tool_count", "tool_names", "error_text", "damage"),
)
# A cell also starts after a semicolon where that is the separator, as it is by default in much of Europe.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*+[=+\-@＝＋－＠])')
_READ_AS_VALUE = re.compile(r"(?i)[\d\s.,:/%$()+-]+(?:e[+-]?\d+)?|true|false")


def print_csv(out: Output, rows: Iterator[Json], known: Iterable[str] = ()) -> None:
    first = list(islice(rows, 1))
    # Any further key of the rows follows the known columns. `text` is filled only by --content.
    columns = [name for name in dict.fromkeys(chain(known, *first)) if name != "text"]
    out.write(_line(columns))
    for row in chain(first, rows):
        out.write_value({name: row.get(name) for name in columns}, lambda each: _line(each.values()))


def _line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return units.utc(value.timestamp())
    if value is None or isinstance(value, int | float):
        return value
    text = _BEFORE_FORMULA.sub("'", labels.command(str(value)))
    return f"'{text}" if _READ_AS_VALUE.fullmatch(text) else text
