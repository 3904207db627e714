"""One model call, as a translator builds it up."""

from typing import Any

from inspector.core.detail import Blocks, Result
from inspector.core.marks import BEGIN, END, Begin, Content, Error, Finish, Kind, Mark
from inspector.core.record import Step
from inspector.core.tail import GIST, Classifier
from inspector.core.tools import Tool, ToolState
from inspector.core.vocabulary import Framing
from inspector.system.jsonish import dump, moment

_ANNOUNCED = Begin(announced=True)
_WHOLE_BLOCKS = 1 << 20
"""Whole blocks are numbered from here, clear of the indexes that streamed ones bring."""


class Position:
    """The record being translated. Its time is parsed only if someone asks."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = self.end = self.line = 0
        self.raw = b""
        self.stamp: Any = None
        """An ISO time, or seconds since 1970."""

    @property
    def time(self) -> float | None:
        stamp = self.stamp
        return stamp if stamp is None or type(stamp) is float else moment(stamp)

    @property
    def text(self) -> str:
        return self.raw.decode(errors="replace").rstrip("\r\n")


class Call:
    key: str | None = None
    """What the format calls the current attempt's message."""
    is_open = True
    presumed = False
    """Its conclusion is a best reading, which holds only once its driver has moved on."""
    attempts_exact = False
    is_turn = False
    origin: int | None = None
    damage: str | None = None
    has_content = False
    conclusion: tuple[Mark, ...] = ()
    """Kept apart from the rest because a later record may replace it."""
    ended_at: float | None = None
    _requested = False
    _next_block = _WHOLE_BLOCKS

    def __init__(self, seq: int, at: Position, started_at: float | None, keep: bool) -> None:
        self.seq, self.started_at = seq, started_at
        self.anchor, self.end, self.line = at.offset, at.end, at.line
        self.tools: dict[str, Tool] = {}
        self.results: dict[str, Result] = {}
        self.settings: dict[str, str] = {}
        self.blocks = Blocks() if keep else None
        self._at = at
        self._classifier = Classifier()

    def add(self, *marks: Mark) -> None:
        self._classifier.feed(marks)
        if self.blocks:
            self.blocks.feed(marks)
        self.end, self.line = self._at.end, self._at.line

    def stream(self, piece: Content) -> None:
        self.has_content = self._requested = True
        self.add(piece)

    def say(self, kind: Kind, text: str, name: str = "", tool_id: str = "") -> None:
        """A whole block."""
        self._next_block += 1
        self.stream(Content(self._next_block, kind, text, name, tool_id, True))

    def expect(self, tool_id: str, name: str, given: Any) -> str:
        """A tool call's whole input is known, so a result is due. Returns the input as text."""
        whole = given if type(given) is str else dump(given)
        self.tools[tool_id] = Tool(
            tool_id, name, whole[:GIST], ToolState.UNANSWERED, None, self._at.time, None, hash(whole)
        )
        if self.blocks:
            self.results[tool_id] = Result(whole)
        return whole

    def request(self, model: str | None = None) -> None:
        """A request went out. If one was out already, that one failed for a reason that the format does not keep."""
        if self._requested:
            self.retry(Error("", "the call was made again, for a reason that is not recorded", line=self._at.line))
        self.begin(model)

    def begin(self, model: str | None = None) -> None:
        """The current attempt is under way."""
        self._requested = True
        self.add(Begin(model) if model else BEGIN)

    def retry(self, error: Error | None = None) -> None:
        """The attempt failed and another is announced. With no `error`, the call had already been failed."""
        self.add(*((error, END) if error else self.conclusion), _ANNOUNCED)
        self.conclusion, self.key, self.ended_at = (), None, None
        self.is_open, self.presumed, self.has_content, self._requested = True, False, False, False

    def finish(self, word: str | None, *, presumed: bool = False) -> None:
        self._conclude(Finish.of(word), presumed)

    def fail(self, error: Error) -> None:
        self._conclude(error, presumed=False)

    def reopen(self) -> None:
        self.conclusion, self.is_open, self.presumed = (), True, False

    @property
    def error(self) -> Error | None:
        return self.conclusion[0] if self.conclusion and isinstance(self.conclusion[0], Error) else None

    @property
    def word(self) -> str | None:
        return self.conclusion[0].word if self.conclusion and isinstance(self.conclusion[0], Finish) else None

    def step(self) -> Step:
        classifier = self._classifier.fork()
        classifier.feed(self.conclusion)
        tail = classifier.tail()
        if self.is_turn:
            tail = tail._replace(tools=tuple(self.tools.values()))
        elif self.tools:
            ran = tail.framing is Framing.COMPLETE
            known = (self.tools.get(tool.id, tool) for tool in tail.tools)
            tools = known if ran else (_unasked(tool) for tool in known)
            tail = tail._replace(tools=tuple(tools))
        return Step(
            self.seq,
            tail,
            self._at.path,
            self.line or None,
            self.started_at,
            self.ended_at,
            self.attempts_exact,
            self.origin,
            self.is_turn,
            damage=self.damage,
        )

    def _conclude(self, last: Finish | Error, presumed: bool) -> None:
        self.conclusion, self.is_open, self.presumed = (last, END), False, presumed
        self.end, self.line = self._at.end, self._at.line
        self.ended_at = self._at.time or self.ended_at


def _unasked(tool: Tool) -> Tool:
    """A call that never completed is not known to have started its tools."""
    return tool._replace(state=ToolState.NOT_RUN) if tool.state is ToolState.UNANSWERED else tool
