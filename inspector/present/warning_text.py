"""Puts each warning into words."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from inspector.model.digest import Digest
from inspector.model.warning import Sign, WarningKind
from inspector.present import units
from inspector.present.cost_text import context_in_words, limit_in_words
from inspector.present.text import one_line
from inspector.schema.amounts import limit_of
from inspector.schema.row import Context


class Wording(NamedTuple):
    word: str
    """What the State column says, in up to 11 characters."""
    sentence: Callable[[Sign, Digest, float], str]
    """Is given the sign, the conversation's digest and the present time."""


def _call(sign: Sign) -> str:
    return f"“{one_line(sign.subjects[0], 120)}”"


def _loop(sign: Sign, digest: Digest, now: float) -> str:
    if not sign.subjects:
        return f"{sign.count:,} steps in a row were empty."
    ended = "failed" if sign.failed else "ended"
    said = f": “{one_line(sign.subjects[1], 160)}”" if sign.subjects[1] else ""
    return f"{_call(sign)} ran {sign.count:,} times in a row, and {ended} the same way each time{said}."


def _tools_denied(sign: Sign, digest: Digest, now: float) -> str:
    others = f" and {units.plural(sign.count - 1, 'earlier call')}" if sign.count > 1 else ""
    return f"In its last turn, permission was refused for {_call(sign)}{others}."


def _tool_call_as_text(sign: Sign, digest: Digest, now: float) -> str:
    return "Its last answer is a tool call written as text, which never ran."


def _children_unfinished(sign: Sign, digest: Digest, now: float) -> str:
    names = [one_line(name, 40) for name in sign.subjects] + (["…"] if sign.count > len(sign.subjects) else [])
    return f"It ended while {sign.count:,} of its children had not: {', '.join(names)}."


def _context_nearly_full(sign: Sign, digest: Digest, now: float) -> str:
    context = Context(digest.last_prompt_size, digest.facts.context_window)
    return f"Its context is nearly full: {context_in_words(context)}."


def _limit_near(sign: Sign, digest: Digest, now: float) -> str:
    near = (limit_of(each, digest.facts.source) for each in digest.facts.limits if each.name in sign.subjects)
    return f"Its plan is near a limit: {'; '.join(limit_in_words(limit, now) for limit in near)}."


def _repeated_failure(sign: Sign, digest: Digest, now: float) -> str:
    return f"The same tool call has failed {sign.count} times running: {_call(sign)}."


def _tests_failed(sign: Sign, digest: Digest, now: float) -> str:
    said = f": “{one_line(sign.subjects[1], 160)}”" if sign.subjects[1] else ""
    return f"{_call(sign)} failed{said}. That was its last test run, and it finished anyway."


def _not_graded(sign: Sign, digest: Digest, now: float) -> str:
    return f"Its {sign.subjects[1]} failed, which is not the agent's fault: {_call(sign)}."


WARNINGS: Mapping[str, Wording] = {
    WarningKind.LOOP: Wording("loop", _loop),
    WarningKind.TOOLS_DENIED: Wording("tool denied", _tools_denied),
    WarningKind.TOOL_CALL_AS_TEXT: Wording("text call", _tool_call_as_text),
    WarningKind.CHILDREN_UNFINISHED: Wording("left early", _children_unfinished),
    WarningKind.CONTEXT_NEARLY_FULL: Wording("context 90%", _context_nearly_full),
    WarningKind.LIMIT_NEAR: Wording("near limit", _limit_near),
    WarningKind.REPEATED_FAILURE: Wording("repeating", _repeated_failure),
    WarningKind.TESTS_FAILED: Wording("tests fail", _tests_failed),
    WarningKind.NOT_GRADED: Wording("not graded", _not_graded),
}


def sentence_for(sign: Sign, digest: Digest, now: float) -> str:
    return WARNINGS[sign.kind].sentence(sign, digest, now)
