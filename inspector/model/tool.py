"""A tool call, and how it stands."""

import re
from enum import StrEnum, auto

from inspector.model.frozen import Stored


class ToolState(StrEnum):
    # What the files can say.
    NOT_RUN = "not run"
    UNANSWERED = "never returned"
    RETURNED = "returned"
    """With no word on how it went."""
    OK = "ok"
    FAILED = "failed"
    DECLINED = "declined"
    # What only the steps view can say.
    RUNNING = "running"
    QUEUED = "queued"
    HELD = "held"


class ToolKind(StrEnum):
    SHELL = auto()
    WRITER = auto()


NOT_STARTED = (ToolState.NOT_RUN, ToolState.QUEUED, ToolState.HELD, ToolState.DECLINED)


class Tool(Stored, frozen=True):
    """`input` is only the start of the input's JSON. `digest` is a checksum of all of it, where that was read."""

    id: str
    name: str
    input: str = ""
    state: ToolState = ToolState.NOT_RUN
    exit_code: int | None = None
    started_at: float | None = None
    ended_at: float | None = None
    digest: int | None = None
    result_digest: int | None = None
    inner: bool = False
    """It was called by the tool before it, not by the model."""
    telling_line: str = ""
    """The line of its output that best says why it failed, or what it keeps returning."""
    kind: ToolKind | None = None
    """What the format says that it is. Otherwise its name tells."""

    @property
    def seconds(self) -> float | None:
        return None if self.started_at is None or self.ended_at is None else max(0.0, self.ended_at - self.started_at)

    @property
    def went_wrong(self) -> bool:
        return self.state in (ToolState.FAILED, ToolState.DECLINED, ToolState.NOT_RUN)

    @property
    def is_shell(self) -> bool:
        return self.kind is ToolKind.SHELL or self.name.lower() in _SHELLS

    @property
    def writes(self) -> bool:
        """Whether it is a tool for writing files, or a shell command that only hands a patch to one."""
        is_a_writer = self.kind is ToolKind.WRITER or self.name.lower() in _WRITERS
        return is_a_writer or (self.is_shell and "*** Begin Patch" in self.input)

    @property
    def has_failed(self) -> bool:
        return self.state is ToolState.FAILED

    @property
    def brief(self) -> str:
        """The name and the argument that tells most, such as `bash: pytest -x`."""
        shown = self.argument.replace("\n", " ")
        return f"{self.name or 'tool'}: {shown}" if shown.strip() else self.name or "tool"

    @property
    def argument(self) -> str:
        argument = _PATCHED_FILE.search(self.input) or _TELLING_ARGUMENT.search(self.input)
        argument = argument or _FIRST_COMMAND.search(self.input) or _ANY_ARGUMENT.search(self.input)
        if argument:
            return _ESCAPE.sub(_unescape, argument[1])
        return "" if self.input.strip() in ("{}", "{") else self.input


_SHELLS = frozenset(
    ("bash", "shell", "command", "exec", "exec_command", "shell_command", "run_shell_command", "powershell")
)
_WRITERS = frozenset(
    (
        "write",
        "edit",
        "multiedit",
        "notebookedit",
        "notebook_edit",
        "patch",
        "apply_patch",
        "file_change",
        "write_file",
        "edit_file",
        "replace",
        "create",
    )
)
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ([^\\\n]+)")
# The input may be cut anywhere, so it cannot be parsed as JSON.
_STRING = r'\s*:\s*"((?:[^"\\]|\\.)*)'
_TELLING_ARGUMENT = re.compile(r'"(?:command|cmd|file_?[pP]ath|path|pattern|url|query|goal)"' + _STRING)
_FIRST_COMMAND = re.compile(r'"commands"\s*:\s*\[\s*"((?:[^"\\]|\\.)*)')
_ANY_ARGUMENT = re.compile(r'"\w+"' + _STRING)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": " ", "t": " "}.get(code, code)
