"""The calls of which a session has only telemetry: the CLI's own questions, and subagents that have no file."""

from collections.abc import Iterator

from inspector.plugin import Event, SideCall, Tokens
from inspector.plugin.advanced import files
from inspector.plugin.fields import Json, count, text, word


class SideCalls:
    def __init__(self, subagents: str) -> None:
        self._subagents = subagents
        self._waiting: SideCall | None = None
        """An answer's record follows its telemetry. Without one, the call was a side call."""
        self._answered: Tokens | None = None

    def responded(self, event: Json) -> Iterator[Event]:
        names = ("input", "output", "cached_content", "thoughts", "total")
        tokens = tokens_from(*(event.get(f"{name}_token_count") for name in names))
        call, subagent = SideCall("", word(event.get("model")), tokens), subagent_of(event)
        if not any(tokens):
            return
        if subagent is not None:
            if not any(name.startswith(f"agent-{subagent}.jsonl") for name in files.names_in(self._subagents)):
                yield call
        elif text(event.get("prompt_id")).startswith("side-query"):
            yield call
        elif tokens != self._answered:
            yield from self.unanswered()
            self._waiting = call

    def answered(self, tokens: Tokens) -> None:
        self._waiting, self._answered = None, tokens

    def unanswered(self) -> Iterator[Event]:
        waiting, self._waiting = self._waiting, None
        yield from (waiting,) if waiting else ()


def subagent_of(event: Json) -> str | None:
    """A subagent's telemetry is in its parent's file. Its prompt ids are `<session>#<agent>#<round>`."""
    parts = text(event.get("prompt_id")).split("#")
    return word(event.get("subagent_id")) or (parts[1] if len(parts) == 3 else word(event.get("subagent_name")))


def tokens_from(*counts: object) -> Tokens:
    prompt, output, cached, thoughts, total = map(count, counts)
    # Google's API leaves thoughts out of the output and OpenAI's includes them. The total shows which it was.
    if prompt is not None and output is not None and total == prompt + output + (thoughts or 0):
        output += thoughts or 0
    return Tokens(prompt, output, cached)
