"""Picks the line of a failed tool's output that best says what went wrong."""

import re
from functools import lru_cache

from inspector.model.tool import Tool

_LONGEST = 200
_END_READ = 4000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_WRAPPER = re.compile(r"</?(?:tool_use_error|error|stderr|stdout)>")
# Harnesses put these around a command's own output, and they are the same whatever went wrong.
_FRAME = re.compile(
    r"(?i)(?:error: )?(?:(?:command|process) )?(?:exit code|(?:exited|failed) with (?:exit )?code):? -?[0-9]+\.?"
    r"|<(?:shellId: \S+ completed|exited) with exit code -?[0-9]+>"
    r"|(?:chunk id|wall time|original token count|command|directory|signal|process group pgid|background pids):.*"
    r"|(?:output|error|stdout|stderr):(?: \((?:none|empty)\))?|\(no output\)"
    r"|make(?:\[[0-9]+\])?: \*\*\* .*Error [0-9]+|[\W_]*"
)
_ALARMING = re.compile(
    r"(?i)error\b|exception\b|\bfatal\b|\bpanic|\bfailed\b|not found|no such |denied|cannot |timed out|refused"
)
_COUNTS_ONLY = re.compile(r"(?i)[\W_]*(?:found |tests?: +|test result: \w+\. )?[0-9]+ (?:failed|passed|errors?)\b")


def telling_line(output: str) -> str:
    """Return the last line that names an error, or else the first that says anything."""
    return _among(output if len(output) <= 2 * _END_READ else f"{output[:_END_READ]}\n{output[-_END_READ:]}")


@lru_cache(maxsize=256)  # It is asked of every output that repeats.
def _among(ends: str) -> str:
    lines = [line.strip()[:_LONGEST] for line in _WRAPPER.sub("", _COLOUR.sub("", ends)).split("\n")]
    said = [line for line in lines if not _FRAME.fullmatch(line)]
    alarming = [line for line in said if _ALARMING.search(line) and not _COUNTS_ONLY.match(line)]
    if alarming:
        return alarming[-1]
    return next(filter(None, (*said, *lines)), "")


def failure_of(tool: Tool) -> str:
    """A command that failed and said nothing is told from others by its program."""
    if not (tool.is_shell and _FRAME.fullmatch(tool.telling_line)):
        return tool.telling_line
    program = "".join(tool.argument.rpartition("&&")[2].split()[:1])[:40]
    return f"{program or tool.name} said nothing: {tool.telling_line or 'it failed'}"
