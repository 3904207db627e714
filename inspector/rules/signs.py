"""Finds the signs of each warning. `present/warning_text.py` puts them into words."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inspector.model.digest import Digest
from inspector.model.facts import Evidence, Facts, Recorded
from inspector.model.judged.assessment import Assessment
from inspector.model.step import Step
from inspector.model.tail import Tail
from inspector.model.tool import NOT_STARTED, ToolState
from inspector.model.vocabulary import Cause, Verdict
from inspector.model.warning import Sign, WarningKind
from inspector.rules.loops import loops_in, repeated_failure, signature_of
from inspector.rules.test_commands import tests_failed_in
from inspector.rules.turns import last_prompt_size

NEARLY_FULL = 0.9
_DECLINED = ToolState.DECLINED
_STEPS_LOOKED_BACK = 100
_CODE = re.compile(r"^[ \t>]*(```|~~~).*?(?:^[ \t>]*\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_WRITTEN_CALL = re.compile(
    r"""<(?:\w+:)?invoke\s+name=["'][^<>]{1,99}>\s*</?(?:\w+:)?(?:parameter|invoke)\b"""
    r"|<(?:tool_call|tool_use|function_call)>\s*(?:\{|<(?:function|name|tool_name))|<function=[\w.-]+>\s*[<{]"
    r"|^\[TOOL_CALLS\]|<[|｜]tool[_▁]calls?[_▁]|\bto=functions\.\w+[^{\n]{0,40}\{"
    r'|\A\s*\{\s*"(?:name|tool)"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"\s*:\s*\{',
    re.MULTILINE,
)


class _Run(NamedTuple):
    """What a rule may look at. There is at least one step."""

    recorded: Recorded
    steps: Sequence[Step]
    turn: Sequence[Step]
    """The steps of the last turn."""
    loops: Sequence[range]
    """The indexes of the steps in each loop."""


def _sign(kind: WarningKind, step: Step, *subjects: str, count: int = 1) -> Sign:
    return Sign(kind, step.seq, Evidence(step.path, step.line), count, subjects)


def _loop(run: _Run) -> Sign | None:
    """Where a step is a whole turn, each of its tool calls stands for a step."""
    if run.steps[-1].is_turn:
        calls = [(step, tool) for step in run.steps for tool in step.tail.tools]
        loops = list(loops_in(signature_of(Tail(tools=(tool,))) for _, tool in calls))
        if not loops:
            return None
        last, tools, length = calls[loops[-1][-1]][0], [calls[loops[-1][-1]][1]], len(loops[-1])
    elif run.loops:
        last, length = run.steps[run.loops[-1][-1]], len(run.loops[-1])
        tools = list(last.tail.tools[:1])
    else:
        return None
    subjects = (tools[0].brief, tools[0].telling_line) if tools else ()
    sign = _sign(WarningKind.LOOP, last, *subjects, count=length)
    return replace(sign, failed=any(tool.went_wrong for tool in tools), is_current=last.seq >= run.turn[0].seq)


def _tools_denied(run: _Run) -> Sign | None:
    ids = run.recorded.denied
    denied = [
        (step, tool) for step in run.turn for tool in step.tail.tools if tool.state is _DECLINED or tool.id in ids
    ]
    if not denied:
        return None
    step, tool = denied[-1]
    return _sign(WarningKind.TOOLS_DENIED, step, tool.brief, count=len(denied))


def _tool_call_as_text(run: _Run) -> Sign | None:
    if _WRITTEN_CALL.search(_CODE.sub("", run.recorded.last_answer)):
        return _sign(WarningKind.TOOL_CALL_AS_TEXT, run.steps[-1])
    return None


def _context_nearly_full(run: _Run) -> Sign | None:
    facts = run.recorded.facts
    if not facts.context_window or facts.last_turn.just_compacted:
        return None
    is_full = (last_prompt_size(run.steps) or 0) / facts.context_window >= NEARLY_FULL
    return _sign(WarningKind.CONTEXT_NEARLY_FULL, run.steps[-1]) if is_full else None


def _limit_near(run: _Run) -> Sign | None:
    names = [limit.name for limit in run.recorded.facts.limits if (limit.used or 0) >= NEARLY_FULL]
    return _sign(WarningKind.LIMIT_NEAR, run.steps[-1], *names) if names else None


def _repeated_failure(run: _Run) -> Sign | None:
    answered = (step for step in reversed(run.steps[-_STEPS_LOOKED_BACK:]) if step.tail.whole)
    repeated = repeated_failure((step, tool) for step in answered for tool in reversed(step.tail.tools))
    if repeated is None:
        return None
    step, tool, count = repeated
    return _sign(WarningKind.REPEATED_FAILURE, step, tool.brief, count=count)


def _tests_failed(run: _Run) -> Sign | None:
    tools = [(step, tool) for step in run.turn for tool in step.tail.tools]
    first_failure = next((at for at, (_, tool) in enumerate(tools) if tool.has_failed), len(tools))
    for step, tool in reversed(tools[first_failure:]):
        if tool.state not in NOT_STARTED and (failed := tests_failed_in(tool)) is not None:
            return _sign(WarningKind.TESTS_FAILED, step, tool.brief, tool.telling_line) if failed else None
    return None


_RULES: tuple[Callable[[_Run], Sign | None], ...] = (
    _loop,
    _tools_denied,
    _tool_call_as_text,
    _context_nearly_full,
    _limit_near,
    _tests_failed,
    _repeated_failure,
)


def signs_in(recorded: Recorded, turn: Sequence[Step], loops: Sequence[range]) -> tuple[Sign, ...]:
    """Return the signs that a conversation's own files show."""
    run = _Run(recorded, recorded.steps, turn, loops)
    return tuple(sign for rule in _RULES if (sign := rule(run))) if recorded.steps else ()


def signs_now(digest: Digest, newest: Step | None, verdict: Verdict, now: float) -> tuple[Sign, ...]:
    """Return those of a digest's signs that are warnings at this moment."""
    is_looping = any(sign.kind is WarningKind.LOOP and sign.is_current for sign in digest.signs)
    signs = []
    for sign in digest.signs:
        match sign.kind:
            case WarningKind.TOOL_CALL_AS_TEXT if newest and newest.in_flight:
                continue
            case WarningKind.REPEATED_FAILURE if is_looping:
                continue
            case WarningKind.TESTS_FAILED if verdict is not Verdict.FINISHED:
                continue
            case WarningKind.LIMIT_NEAR:
                resets = (limit.resets_at or now for limit in digest.facts.limits if limit.name in sign.subjects)
                signs.append(replace(sign, is_current=max(resets) >= now))
            case _:
                signs.append(sign)
    return tuple(signs)


def lack_of_a_grade(facts: Facts, verdict: Verdict) -> tuple[Sign, ...]:
    """An environment that failed before the agent had finished sets the verdict instead."""
    error = facts.last_turn.runner_error
    if not (error and (error.cause is Cause.VERIFIER or verdict is Verdict.FINISHED)):
        return ()
    return (
        Sign(WarningKind.NOT_GRADED, None, Evidence(error.path or facts.path), subjects=(error.message, error.cause)),
    )


def unfinished_children(parent: Assessment, children: Iterable[Assessment]) -> Sign | None:
    """Find the children that the end of their parent's last turn left at work, or killed.

    A parent that finished may have left a child to work in the background, and is woken when that ends.
    """
    first = parent.digest.turn_start
    if parent.running or first is None or parent.newest is None:
        return None
    died = parent.verdict in (Verdict.KILLED, Verdict.FAILED)

    def is_unfinished(child: Assessment) -> bool:
        if child.running:
            return died
        if child.verdict is not Verdict.KILLED:
            return False
        if child.newest and child.newest.path == first.path and child.parent_told:
            # A capture reports a child as the exit kills it, when the parent can no longer act on the news.
            return not child.facts.last_turn.interrupted and (child.newest.line or 0) >= (first.line or 0)
        return not child.parent_told and (child.last_active or math.inf) >= (first.at or 0.0)

    left = [child for child in children if not child.housekeeping and is_unfinished(child)]
    if not left:
        return None
    names = tuple(child.label for child in left[:3])
    return Sign(WarningKind.CHILDREN_UNFINISHED, parent.newest.seq, left[0].evidence, len(left), names)
