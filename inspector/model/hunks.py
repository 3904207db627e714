"""Reads and writes the hunks of a unified diff. A line has its line break, unless it ends a file that has none."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

NO_NEWLINE = "\\ No newline at end of file"
_HEADER = re.compile(r"@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+")
_MOST_COMPARISONS = 1_000_000
SignedLine = tuple[str, str]


class Hunk(NamedTuple):
    start: int | None
    """The index of its first line in the file as it was, if the diff says."""
    lines: list[SignedLine]

    @property
    def old(self) -> list[str]:
        return [line for sign, line in self.lines if sign != "+"]

    @property
    def new(self) -> list[str]:
        return [line for sign, line in self.lines if sign != "-"]


def lines_of(content: str) -> list[str]:
    """Split as git does, at line feeds alone."""
    *whole, last = content.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def hunks_in(diff: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    for line in diff.split("\n") if diff.startswith("@@") else ():
        if line.startswith("@@"):
            header = _HEADER.match(line)
            hunks.append(Hunk(max(0, int(header[1]) - (header[2] != "0")) if header else None, []))
        elif line.startswith("\\"):
            hunks[-1].lines[-1:] = [(sign, text.removesuffix("\n")) for sign, text in hunks[-1].lines[-1:]]
        else:
            hunks[-1].lines.append((line[:1] or " ", f"{line[1:]}\n"))
    return hunks


def written(lines: Sequence[SignedLine], old_start: int | None = None, new_start: int = 0) -> Iterator[str]:
    """Yield a hunk's header and its lines, without line breaks. The starts are indexes."""
    old, new = (sum(sign != other for sign, _ in lines) for other in "+-")
    yield "@@" if old_start is None else f"@@ -{old_start + bool(old)},{old} +{new_start + bool(new)},{new} @@"
    for sign, line in lines:
        yield from (sign + line[:-1],) if line.endswith("\n") else (sign + line, NO_NEWLINE)


def compared(old: Sequence[str], new: Sequence[str]) -> list[SignedLine]:
    """Return the lines of both, with their signs. Where comparing would be slow, more is replaced than need be."""
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    parts: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(removed), 0, len(added))]
    if len(removed) * len(added) <= _MOST_COMPARISONS:
        parts = SequenceMatcher(None, removed, added).get_opcodes()
    lines = [(" ", line) for line in old[:start]]
    for kind, old_from, old_to, new_from, new_to in parts:
        lines += [(" " if kind == "equal" else "-", line) for line in removed[old_from:old_to]]
        lines += [] if kind == "equal" else [("+", line) for line in added[new_from:new_to]]
    return lines + [(" ", line) for line in old[len(old) - end :]]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (own, others) in pairs if own != others), min(len(one), len(other)))
