"""Puts a conversation, as the rules have judged it, into the words and values of its `Row`."""

from dataclasses import replace

from inspector.model.cost import Cost
from inspector.model.judged.assessment import Assessment
from inspector.model.step import UNNUMBERED, Step
from inspector.model.tool import NOT_STARTED, ToolState
from inspector.model.vocabulary import Cause
from inspector.model.warning import WarningKind
from inspector.present import labels, units
from inspector.present.sentences import advice_of, message_of, process_place, resume_of, runner_error_of
from inspector.present.spans import plain
from inspector.present.standing import reason_line
from inspector.present.text import one_line
from inspector.present.warning_text import sentence_for
from inspector.rules.attention import YOUR_TURN
from inspector.rules.verdict import tool_in
from inspector.schema.amounts import Tokens, limit_of, time_of
from inspector.schema.row import Context, Question, Row, RunWarning

_AWAITED_TOOLS = {Cause.IN_TOOL: ToolState.UNANSWERED, Cause.APPROVAL: ToolState.HELD}


def row_of(run: Assessment, short_id: str, now: float) -> Row:
    digest, facts, newest, lineage = run.digest, run.facts, run.newest, run.lineage
    message, question = message_of(run, now), facts.last_turn.question
    warnings = tuple(
        RunWarning(kind=sign.kind, message=sentence_for(sign, digest, now), step=sign.step, evidence=sign.evidence)
        for sign in run.signs
    )
    failing = next((sign for sign in digest.signs if sign.kind is WarningKind.REPEATED_FAILURE), None)
    gist = _gist(run, message, warnings, now)
    return Row(
        id=run.id,
        short_id=short_id,
        name=run.name or None,
        label=run.label,
        full_name=lineage.full_name,
        goal=facts.goal or None,
        source=run.source,
        path=facts.path,
        project=run.project,
        branch=run.branch,
        models=run.models,
        housekeeping=run.housekeeping,
        kept=facts.kept,
        task=facts.trial.task if facts.trial else None,
        reward=facts.trial.reward if facts.trial else None,
        parent=facts.parent if lineage.above else None,
        parent_path=lineage.above and lineage.above.path,
        parent_told=run.parent_told,
        depth=lineage.depth,
        trouble_below=run.trouble_below,
        state=run.state,
        state_certain=run.state_doubt is None,
        state_doubt=run.state_doubt,
        verdict=run.verdict,
        cause=run.cause,
        certain=run.certain,
        step=newest.seq if newest and newest.seq != UNNUMBERED else None,
        message=message,
        reason=message,
        gist=gist,
        brief=plain(reason_line(run, gist, process_place(run.pid, run.driver.terminal, run.driver.pane))),
        evidence=run.evidence,
        attention=run.attention and str(run.attention),
        needs_you=run.needs_you,
        advice=advice_of(run),
        resume=resume_of(run),
        warnings=warnings,
        warning=failing and sentence_for(failing, digest, now),
        question=question and Question(text=question.text, options=question.options),
        pid=run.pid,
        terminal=run.driver.terminal,
        pane=run.driver.pane,
        started_at=time_of(digest.started_at),
        turn_started_at=time_of((digest.turn_start and digest.turn_start.at) or facts.born or None),
        last_activity_at=time_of(run.last_active),
        seconds=_seconds(run, now),
        dated_by_file=facts.dated_by_file and not run.running,
        step_count=digest.step_count,
        tokens=Tokens(*digest.tokens),
        cost=run.cost,
        subtree_cost=run.subtree_cost,
        reported_usd=facts.reported_usd,
        context=Context(digest.last_prompt_size, facts.context_window, digest.compactions),
        limits=tuple(limit_of(each, run.source) for each in facts.limits),
        skipped_records=dict(facts.skipped),
    )


def without_amounts(row: Row) -> Row:
    """Return the row of a conversation of which only the end has been read, so that nothing can be counted yet."""
    return replace(row, step_count=None, tokens=Tokens(), cost=Cost(), subtree_cost=Cost(), seconds=None)


def _seconds(run: Assessment, now: float) -> float | None:
    start, end = run.began, now if run.running else run.last_active
    if start is None or end is None or (end == start and not any(each.tally.time for each in run.digest.batches)):
        return None
    return round(max(0.0, end - start), 3)


def _gist(run: Assessment, message: str, warnings: tuple[RunWarning, ...], now: float) -> str:
    facts, newest, cause = run.facts, run.newest, run.cause
    if said := runner_error_of(run):
        return one_line(said)
    if newest and cause in _AWAITED_TOOLS and (tool := tool_in(newest, _AWAITED_TOOLS[cause])):
        return one_line(tool.brief)
    if newest and cause in (Cause.MID_CALL, Cause.BY_OPERATOR) and not (newest.tail.text or newest.tail.tools):
        return ""
    if cause is Cause.QUESTION:
        return one_line(facts.last_turn.question.text) if facts.last_turn.question else "it is asking you something"
    for warning in warnings:
        if warning.kind == run.attention:
            return one_line(warning.message)
    if cause is Cause.RETRYING and newest and newest.tail.last_error:
        return one_line(newest.tail.last_error.brief)
    if facts.problem or (facts.container and facts.container.error):
        return one_line(facts.problem or message)
    if cause in (Cause.NO_RESPONSE, Cause.NO_CALLS) and facts.last_turn.stderr:
        return one_line(facts.last_turn.stderr[1])
    if newest is None:
        return ""
    if run.running and (doing := _last_tool(newest, run.digest.last_tool, now)):
        return doing
    if run.attention == YOUR_TURN:
        return labels.gist(run.digest.closing_question or newest.tail.text) or labels.activity(newest)
    return labels.gist(newest.tail.text) if cause is None and newest.tail.text else labels.activity(newest)


def _last_tool(newest: Step, earlier: str, now: float) -> str:
    if tool := tool_in(newest, ToolState.RUNNING):
        began = tool.started_at or newest.ended_at
        return f"{units.duration(int(max(0.0, now - began)))} {one_line(tool.brief)}" if began else one_line(tool.brief)
    started = [tool.brief for tool in newest.tail.tools if tool.state not in NOT_STARTED]
    last = started[-1] if started else earlier
    return last and f"after {one_line(last)}"
