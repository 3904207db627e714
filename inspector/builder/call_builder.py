"""One model call, while records may still add to it."""

from collections import deque
from copy import copy
from functools import lru_cache
from sys import intern
from zlib import crc32

from msgspec.structs import replace

from inspector.builder.record_place import RecordPlace
from inspector.builder.step_text import StepText
from inspector.model.error import Error
from inspector.model.events import AttemptStarted, Content, Kind, Response, RunUsage, ToolAsked, ToolEnded
from inspector.model.step import Aside, Step
from inspector.model.stream import END, Begin, Finish
from inspector.model.tail import Tail
from inspector.model.tokens import add_tokens
from inspector.model.tool import Tool, ToolKind, ToolState
from inspector.model.vocabulary import Framing, StopReason, stop_reason_of
from inspector.rules.classifier import PREVIEW, Classifier
from inspector.rules.loops import result_digest, signature_of
from inspector.rules.telling_line import telling_line
from inspector.system.json_values import dump

_ANNOUNCED = Begin(announced=True)
_NOT_RECORDED = "the call was made again, for a reason that is not recorded"
_UNANSWERED, _COMPLETE, _TEXT = ToolState.UNANSWERED, Framing.COMPLETE, Kind.TEXT
_FAILED = ToolState.FAILED
_LONGEST_ANSWER = 100_000


class CallBuilder:
    """It passes the call's events to the classifier, but holds back the ending, which a later record may replace."""

    def __init__(self, seq: int, place: RecordPlace, started_at: float | None, text: StepText | None) -> None:
        self.seq, self.started_at, self.text = seq, started_at, text
        self.path, self.line = place.path, place.line
        self.start, self.end = place.start, place.end
        self.classifier = Classifier()
        self.key: str | None = None
        self.identity: str | None = None
        self.response: Response | None = None
        """The last one that it took, for as long as to take it again would change nothing."""
        self.ending: Finish | Error | None = None
        self.is_open = True
        self.tentative = self.exact = self.is_turn = self.has_content = False
        self.after_prompt = self.after_compaction = False
        self.unanswered = 0
        self.damage: str | None = None
        self.side_calls: tuple[Aside, ...] = ()
        self.run_usage: tuple[RunUsage, ...] = ()
        self.seller = ""
        self.is_totalled = False
        self._said: list[str] = []
        self._requested = False
        self._end_is_inferred = False
        """Its ending has no reason, so more of the answer takes it back."""
        self.ended_at: float | None = None
        self._tools: dict[str, Tool] = {}

    @property
    def last_answer(self) -> str:
        is_answer = type(self.ending) is Finish and (self.is_turn or not self._tools)
        return "".join(self._said)[:_LONGEST_ANSWER] if is_answer else ""

    def request(self, started: AttemptStarted, place: RecordPlace) -> None:
        """Note that a request went out, so that one which was out already has failed."""
        if started.exact and not self.exact:
            self.exact, self.started_at = True, place.time or self.started_at
        if self._requested or self.has_content:
            self.retry(None, place)
        self._requested = True
        self.classifier.begin(started.model)
        if self.text and started.settings:
            self.text.settings = started.settings

    def respond(self, response: Response, place: RecordPlace) -> None:
        """Take an answer's record. If its key is another than the one before, that answer has failed."""
        if response.key != self.key or not self.key:
            if response.key and (self.key or self.has_content):
                self.retry(None, place)
            if response.started_at and self.start == place.start:
                self.started_at = response.started_at
            self.key, self._requested = response.key or self.key, True
            self.classifier.begin(response.model)
        self.identity = self.identity or response.identity
        if response.exact or response.is_turn:
            self.exact, self.is_turn = self.exact or response.exact, self.is_turn or response.is_turn
        if response.word:
            self.finish(response.word, False, None)
        self.response = response if response.key else None

    def take_content(self, content: Content) -> None:
        self.has_content = True
        if self._end_is_inferred:
            self._take_back_end()
        self.classifier.take_content(content)
        if content.kind is _TEXT:
            if self.is_turn and content.block is None:
                self._said = []
            self._said += (content.text, "\n" if content.closes else "")
        if self.text:
            self.text.blocks.feed((content,))

    def ask(self, asked: ToolAsked, at: float | None) -> None:
        self.has_content = True
        if self._end_is_inferred:
            self._take_back_end()
        if not self._requested:
            self.classifier.begin()
        given = asked.input if type(asked.input) is str else dump(asked.input)
        if asked.id not in self._tools or self._tools[asked.id].state is not _UNANSWERED:
            self.unanswered += 1
        name, digest = intern(asked.name), crc32((asked.name + given).encode())
        self._tools[asked.id] = Tool(
            asked.id, name, given[:PREVIEW], _UNANSWERED, None, at, None, digest, kind=asked.kind
        )
        if self.text:
            self.text.ask(asked, given)

    def answer(self, ended: ToolEnded, at: float | None, earlier_results: deque[int]) -> None:
        """`earlier_results` has the checksums of the conversation's last few results, and gains this one's."""
        if tool := self._tools.get(ended.id):
            result = result_digest(ended.output, ended.state) if ended.checksum is None else ended.checksum
            line = telling_line(ended.output) if ended.state is _FAILED or result in earlier_results else ""
            earlier_results.append(result)
            asked, kind = (tool.id, tool.name, tool.input), ToolKind.WRITER if ended.edits else tool.kind
            self._tools[tool.id] = Tool(
                *asked, ended.state, ended.exit_code, tool.started_at, at, tool.digest, result, False, line, kind
            )
            self.unanswered -= 1
        if self.text:
            self.text.answer(ended)

    def finish(self, word: str | None, tentative: bool, at: float | None) -> None:
        """End the attempt. An end with no reason does not replace an ending that has one."""
        if word or self.ending is None or self._end_is_inferred:
            self.ending, self.tentative, self._end_is_inferred = _finish_for(word), tentative, word is None
        self.is_open, self.response = False, None
        if at:
            self.ended_at = at

    def fail(self, error: Error, at: float | None) -> None:
        self.ending, self.ended_at, self.response = error, at or self.ended_at, None
        self.is_open = self.tentative = self._end_is_inferred = False

    def retry(self, after: float | None, place: RecordPlace) -> None:
        """Close the attempt as failed, and announce the next."""
        error = self.ending if type(self.ending) is Error else Error("", _NOT_RECORDED, line=place.line, at=place.time)
        self.classifier.feed((replace(error, retry_after=after), END, _ANNOUNCED))
        if self.text:
            self.text.blocks.feed((END,))
        self._take_back_end()
        self.key = self.ended_at = self.response = None
        self._said, self.has_content, self._requested = [], False, False
        if not self.is_turn:
            self._tools, self.unanswered = {}, 0

    def step(self, final: bool = False) -> Step:
        """Return the call as it stands. After a `final` step, only its tools' results may still change."""
        classifier = self.classifier
        if ending := self.ending:
            if final:
                self.ending = None
            else:
                classifier = copy(classifier)
            classifier.take_ending(ending)
            classifier.end()
        tail = classifier.tail()
        if self._tools:
            tail = replace(tail, tools=self._all_tools(tail))
        if self.side_calls:
            tail = replace(tail, tokens=add_tokens((tail.tokens, *(side.tokens for side in self.side_calls))))
        return Step(
            self.seq,
            tail,
            self.path,
            self.line,
            self.started_at,
            self.ended_at,
            self.exact,
            self.identity,
            self.is_turn,
            self.side_calls,
            signature_of(tail),
            self.after_prompt,
            self.after_compaction,
            self.damage,
            self.run_usage,
            self.seller,
            self.is_totalled,
        )

    def _take_back_end(self) -> None:
        self.ending, self.is_open = None, True
        self.tentative = self._end_is_inferred = False

    def _all_tools(self, tail: Tail) -> tuple[Tool, ...]:
        tools = tuple(self._tools.values())
        if tail.tools:
            tools += tuple(streamed for streamed in tail.tools if streamed.id not in self._tools)
        if self.is_turn or tail.framing is _COMPLETE:
            return tools
        # A call that never completed is not known to have started its tools.
        return tuple(replace(tool, state=ToolState.NOT_RUN) if tool.state is _UNANSWERED else tool for tool in tools)


@lru_cache(maxsize=64)
def _finish_for(word: str | None) -> Finish:
    return Finish(word, hit_limit=stop_reason_of(word) is StopReason.MAX_TOKENS)
