"""Notices a run that keeps doing the same thing."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from inspector.model.step import Step
from inspector.model.tail import Tail
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Framing

LOOP_LENGTH = 5
EMPTY = 1
"""The signature of a step that completed with neither text nor a tool call."""
_TIMING = re.compile(r"[0-9]+(?:\.[0-9]+)? ?m?s\b")
_COMPARED = 1000
_FAILED, _COMPLETE = ToolState.FAILED, Framing.COMPLETE
_WITHOUT_RESULT = (ToolState.UNANSWERED, ToolState.NOT_RUN)
_POLLING = frozenset(("write_stdin", "wait", "wait_agent", "BashOutput", "TaskOutput", "read_bash", "read_agent"))
"""These tools wait for something else, so to get the same result again is their job."""


def result_digest(output: str, state: ToolState) -> int:
    """Return a checksum of a result's two ends and its length. A failure's timings are left out, since they vary."""
    sample = output if len(output) <= 2 * _COMPARED else f"{output[:_COMPARED]}{output[-_COMPARED:]}"
    if state is _FAILED:
        return zlib.crc32(_TIMING.sub("", sample).encode())
    return zlib.crc32(sample.encode(), len(output) & 0xFFFF)


def signature_of(tail: Tail) -> int | None:
    """Return a number that is equal for steps that made the same calls with the same results, or None."""
    if not tail.tools:
        return EMPTY if tail.framing is _COMPLETE and not tail.text else None
    signature = 0
    for tool in tail.tools:
        if tool.digest is None or tool.result_digest is None or tool.name in _POLLING:
            return None
        signature = (signature * 31 + (tool.digest << 32 | tool.result_digest)) & (1 << 62) - 1
    return signature


def loops_in(signatures: Iterable[int | None]) -> Iterator[range]:
    """Yield the indexes of each run of equal signatures that is long enough to be a loop."""
    at = 0
    for signature, run in groupby(signatures):
        start, at = at, at + len(list(run))
        if signature is not None and at - start >= LOOP_LENGTH:
            yield range(start, at)


def repeated_failure(newest_first: Iterable[tuple[Step, Tool]]) -> tuple[Step, Tool, int] | None:
    """Return the call that has failed three or more times running at the end of a run, with its step and how often."""
    last: tuple[Step, Tool] | None = None
    count = 0
    for step, tool in newest_first:
        if tool.inner or (last is None and tool.state in _WITHOUT_RESULT):
            continue
        last = last or (step, tool)
        same = last[1]
        if not tool.went_wrong or (tool.name, tool.digest or tool.input) != (same.name, same.digest or same.input):
            break
        count += 1
    return (*last, count) if last and count >= 3 else None
