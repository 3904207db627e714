"""Puts text from disk into Markdown, so that it never becomes markup.

A character is escaped only where CommonMark or GitHub would act on it. Marks act in pairs, so a block's text from disk
must be passed in one piece, and the words around it must have no marks.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from inspector.present.labels import command
from inspector.present.text import one_line, safe

_ACTS_ALONE = re.compile(r"\\(?=[!-/:-@\[-`{-~]|$)|(?<=\])\(|&(?=#?\w+;)|(?<![A-Za-z0-9])@(?=[A-Za-z0-9])")
_OPENS_BLOCK = re.compile(
    r"^(?:[0-9]{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|<\S|[-+*](?: |$)|[-*_][-*_ ]{2,}$|```|~~~|\[.*\]:))"
)


def inline(text: str, limit: int = 600) -> str:
    """Return text for the middle of a line."""
    line = one_line(text, limit)
    return _escaped(line, _active_marks(line))


def paragraph(text: str, limit: int = 2400) -> str:
    """Return text that is a paragraph of its own."""
    line = one_line(text, limit)
    marks = set(_active_marks(line))
    if opener := _OPENS_BLOCK.match(line):
        marks.add(opener.end())
        marks.update(at for at, char in enumerate(line) if char == line[0] and char in "`~*_")
    return _escaped(line, marks)


def heading(level: int, text: str) -> str:
    """Return a heading. Hashes at its end would be dropped, so they are escaped."""
    return f"{'#' * level} " + re.sub(r"(?<![^ ])(?=#+$)", r"\\", inline(text, 800))


def cell(text: str, limit: int = 600) -> str:
    return inline(text, limit).replace("|", "\\|")


def table(titles: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (titles, ["---"] * len(titles), *([cell(each, 300) for each in row] for row in rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code(text: str) -> str:
    """Return a code span, for a path or an id outside a table."""
    text = command(text) or " "
    ticks = "`" * (1 + _longest_backticks(text))
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    text = safe(text).strip("\n")
    fence = "`" * max(3, 1 + _longest_backticks(text))
    return f"{fence}{language}\n{text}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _escaped(line: str, marks: Iterable[int]) -> str:
    places = set(marks)
    return "".join(f"\\{char}" if at in places else char for at, char in enumerate(line)) if places else line


def _active_marks(line: str) -> Iterator[int]:
    """Yield the place of each character that would be taken as markup."""
    yield from (found.start() for found in _ACTS_ALONE.finditer(line))
    yield from (found.start() for found in re.finditer("<(?! )", line[: line.rfind(">") + 1]))
    for mark in "`*_~$":
        runs = [found.span() for found in re.finditer(f"[{mark}]+", line)] if mark in line else []
        sides = [_sides(line, start, end) for start, end in runs]
        first_opener = next((at for at, (opens, _) in enumerate(sides) if opens), len(sides))
        if any(closes for _, closes in sides[first_opener + 1 :]):
            yield from (at for run, side in zip(runs, sides, strict=True) if any(side) for at in range(*run))


def _sides(line: str, start: int, end: int) -> tuple[bool, bool]:
    """Say whether a run of one mark could open a span, and whether it could close one."""
    mark, before, after = line[start], line[start - 1 : start] or " ", line[end : end + 1] or " "
    if mark == "`" or line[start:end].startswith("$$"):
        return True, True
    if mark in "_$":
        return after != " " and not before.isalnum(), before != " " and not after.isalnum()
    return after != " ", before != " "
