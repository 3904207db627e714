"""Writes to standard output and error, in the colours, width and encoding that they can take."""

import codecs
import io
import os
import select
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from inspector.present.log_guard import LogGuard
from inspector.present.spans import Line, Span, Tone, plain, width, width_of, wrap
from inspector.present.text import safe
from inspector.schema import codec
from inspector.system.clock import Clock

if TYPE_CHECKING:
    from inspector.cli.held_output import HeldOutput

RESET = "\x1b[0m"
_SGR = {
    Tone.DIM: "2",
    Tone.STRONG: "1",
    Tone.GOOD: "32",
    Tone.BAD: "31",
    Tone.WARN: "33",
    Tone.LIVE: "36",
    Tone.ACCENT: "34",
    Tone.THINKING: "2;3",
    Tone.MATCH: "1;31",
}
_ASCII = dict(zip("●✓✗■▲◆○◌–…›·×≥│├└─“”█▚▓▒═┄◀▶◇↓↑↶", '*+x#^@o.-~>-x>||`-""#x%+=-<>?v^<', strict=True))
_PIPE_WIDTH = 360
_PROGRESS_AFTER = 0.5
_SET_IN_CI = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION")


class Mode(NamedTuple):
    colour: bool
    streams: bool
    """Text is printed as it arrives, and not a block at a time."""


def mode_of(choice: str, environment: Mapping[str, str], is_terminal: bool) -> Mode:
    """Decide on colour. Rich's `Console` would add 19 ms to the start, and ignores CLICOLOR and CLICOLOR_FORCE."""
    capable = is_terminal and environment.get("TERM", "") not in ("", "dumb", "unknown")
    if choice != "auto":
        colour = choice == "always"
    elif environment.get("NO_COLOR"):
        colour = False
    elif environment.get("CLICOLOR_FORCE", "0") not in ("", "0"):
        colour = True
    else:
        colour = capable and environment.get("CLICOLOR") != "0"
    return Mode(colour, colour and capable)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """Replace what cannot be encoded with ASCII of the same width, so that tables stay aligned."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_ASCII.get(each) or "?" * width(each) for each in error.object[error.start : error.end]), error.end


def _as_encoded(text: str, stream: TextIO) -> str:
    """Return the text as the stream will write it. The log's guard needs that, since a block can become a `#`."""
    if text.isascii() or stream.encoding in (None, "utf-8"):
        return text
    return text.encode(stream.encoding, "yog-inspect").decode(stream.encoding)


def is_in_ci() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _SET_IN_CI)


def _is_a_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def _write_error(text: str) -> None:
    with suppress(OSError):  # If standard error fails, there is nowhere left to report it.
        print(text, end="", file=sys.stderr, flush=True)


class Output:
    def __init__(self, clock: Clock | None = None) -> None:
        codecs.register_error("yog-inspect", _in_ascii)
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:  # The stream was closed when the process started.
                setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
            if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
                stream.reconfigure(errors="yog-inspect")
        self.clock, self.is_terminal, self.mode = clock or Clock(), sys.stdout.isatty(), Mode(False, False)
        self.width = shutil.get_terminal_size((80 if self.is_terminal else 0, 0)).columns or None
        """The width is None in a pipe, where nothing is cut or wrapped."""
        self.room = self.width or _PIPE_WIDTH
        """The width of a table."""
        self.aliases: dict[str, str] = {}
        """Each of these paths is printed under another name."""
        self.is_file = _is_a_file()
        # A pipe or a terminal may reach a log even with no sign of CI, as in `docker run -t`.
        self.guards_log, self._guard = is_in_ci() or not self.is_file, LogGuard()
        self.held: HeldOutput | None = None
        """Where secrets are replaced, this has what is written until it is flushed."""
        self.clean_warning: Callable[[str], str] = str
        """Each warning passes through this, which may replace its secrets."""
        self.more_keys: Callable[[], Mapping[str, object]] = dict
        """Gives the keys that end each JSON document."""
        self._said: set[str] = set()
        self._progress_due, self._progress_shown = self.clock.monotonic() + _PROGRESS_AFTER, False

    def write(self, text: str) -> None:
        """Write text that has already passed the sanitiser."""
        if self.held:
            self.held.add_text(text)
        else:
            self._print(text)

    def write_value(self, value: object, render: Callable[[Any], str]) -> None:
        """Write data, whose secrets are replaced before it is rendered."""
        if self.held:
            self.held.add_value(codec.plain_values(value), render)
        else:
            self._print(render(value))

    def write_exactly(self, data: bytes) -> None:
        self.end_progress()
        self.flush()
        sys.stdout.buffer.write(data)

    def document(self, value: object, **more: object) -> None:
        """Print a command's answer as JSON."""
        document = codec.document(value, **more, **self.more_keys())
        self.write_value(document, lambda each: codec.encode(each, pretty=self.is_terminal) + "\n")

    def json_line(self, value: object) -> None:
        self.write_value(value, lambda each: codec.encode(each) + "\n")

    def without_secrets(self, text: str) -> str:
        return self.held.without_secrets(text) if self.held else text

    def release(self) -> None:
        """Print what is held back."""
        if self.held:
            self._print(self.held.take())

    def _print(self, text: str) -> None:
        self.end_progress()
        text = self.aliased(text)
        sys.stdout.write(self._guard(_as_encoded(text, sys.stdout)) if self.guards_log else text)

    def aliased(self, text: str) -> str:
        for path, alias in self.aliases.items():
            text = text.replace(path, alias)
        return text

    def workflow_command(self, command: str, *, to_stderr: bool) -> None:
        """Write a command of our own to GitHub's runner. Only the `::` that is added here is not guarded."""
        self.end_progress()
        if to_stderr:
            _write_error(f"::{LogGuard()(_as_encoded(self.aliased(command), sys.stderr))}\n")
        else:
            sys.stdout.write("::")
            self._print(f"{command}\n")

    def start_of(self, tone: Tone) -> str:
        return f"\x1b[{_SGR[tone]}m" if self.mode.colour and tone in _SGR else ""

    def paint(self, line: Line) -> str:
        if not self.mode.colour:
            return safe(plain(line))
        return "".join(
            f"{start}{safe(text)}{RESET}" if text and (start := self.start_of(tone)) else safe(text)
            for text, tone in line
        )

    def lines(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self.write(self.paint(line).rstrip(" ") + "\n")

    def paragraph(self, line: Line, lead: Line = ()) -> None:
        """Print the lead and then the line, which is wrapped and indented by the width of the lead."""
        indent = width_of(lead)
        first, *rest = wrap(line, max(10, self.width - indent)) if self.width else [line]
        self.lines(([*lead, *first], *([Span(" " * indent), *row] for row in rest)))

    def warn(self, message: str) -> None:
        self.end_progress()
        # Where both streams share a log, what follows the warning begins a line, and the guard must know that.
        if self._guard.is_mid_line:
            with suppress(OSError):
                self._print("\n")
        _write_error(LogGuard()(_as_encoded(f"yog-inspect: {safe(self.clean_warning(message))}\n", sys.stderr)))

    def warn_after_output(self, message: str | None) -> None:
        if message:
            self.flush()
            self.warn(message)

    def warn_once(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._said:
                self._said.add(message)
                self.warn(message)

    def progress(self, share: float) -> None:
        if (now := self.clock.monotonic()) > self._progress_due and sys.stderr.isatty():
            self._progress_due, self._progress_shown = now + 0.1, True
            _write_error(f"\rReading {share:4.0%}")

    def end_progress(self) -> None:
        if self._progress_shown:
            self._progress_shown = False
            _write_error(f"\r{' ' * 12}\r")

    def flush(self) -> None:
        """Flush, and raise if the pipe's reader has gone, even when there was nothing to write."""
        self.release()
        sys.stdout.flush()
        poll = select.poll()
        poll.register(sys.stdout, 0)
        if any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0)):
            raise BrokenPipeError
