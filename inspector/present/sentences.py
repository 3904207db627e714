"""Puts a verdict into words: one plain sentence, and advice that the operator can act on."""

import re
import shlex

from inspector.model.error import Error
from inspector.model.facts import Commands, Evidence, LastTurn
from inspector.model.judged.assessment import Assessment, Remedy
from inspector.model.step import UNNUMBERED, Step
from inspector.model.tool import ToolState
from inspector.model.vocabulary import Cause, Verdict
from inspector.present import units
from inspector.present.text import one_line
from inspector.rules.remedy import FAILURE_IS_HIDDEN, had_retries_left
from inspector.rules.steps_view import ended_on_results
from inspector.rules.verdict import busy_with, tool_in

_FAILURES = {
    Cause.AUTH: "the provider rejected the credentials",
    Cause.RATE_LIMIT: "the provider's rate limit was hit",
    Cause.BAD_REQUEST: "the provider rejected the request",
    Cause.PROVIDER: "the provider had a fault",
    Cause.TRANSPORT: "the connection broke",
    Cause.OTHER: "an error was reported",
}
_STOPS: dict[Cause | None, str] = {
    Cause.BUDGET: "Out of budget {}",
    Cause.OUTPUT_LIMIT: "Cut short by the output limit {}",
    Cause.REFUSAL: "Refused to go on {}",
    Cause.NO_ANSWER: "Stopped with no answer {}",
    Cause.BY_OPERATOR: "Stopped by an operator {}",
    Cause.ENVIRONMENT: "Its environment failed {}, which is not the agent's fault",
}


# Each cause's advice, and what to tell the agent where resuming alone would do nothing.
_ADVICE: dict[Cause | None, tuple[str, str | None]] = {
    Cause.AUTH: ("Fix the API key or log in again, then resume.", None),
    Cause.RATE_LIMIT: ("Wait for the limit to reset, or run fewer agents, then resume.", None),
    Cause.BAD_REQUEST: ("The same request will fail again. Fix what the error names, then resume.", None),
    Cause.PROVIDER: ("Such faults usually pass. Resume when the provider has recovered.", None),
    Cause.TRANSPORT: ("Check the network and the provider's address, then resume.", None),
    Cause.OTHER: ("Read the error, fix what it names, then resume.", None),
    Cause.BY_OPERATOR: ("If that was not meant, resume it.", None),
    Cause.NO_RESPONSE: ("Check that the provider adapter can start, then resume.", None),
    Cause.MID_CALL: ("Resume to make the call again.", None),
    Cause.IN_TOOL: ("The tool may have half done its work, or still be running. Check, then resume.", None),
    Cause.BETWEEN_STEPS: ("Resume to carry on from there.", None),
    Cause.OUTPUT_LIMIT: ("Raise the output limit, or ask it to go on in smaller pieces.", "Go on, in smaller pieces."),
    Cause.APPROVAL: ("Approve or deny the call, then resume.", None),
    Cause.QUESTION: ("Resume it, and answer.", "YOUR ANSWER"),
    Cause.BUDGET: ("Raise the budget, then resume.", None),
    Cause.UNDELIVERED_MAIL: ("Resume to deliver it.", None),
    Cause.UNANSWERED_MESSAGE: ("Resume to get an answer.", None),
    Cause.REFUSAL: ("Read what it said, and rephrase the request.", "YOUR NEW REQUEST"),
    Cause.PAUSED: ("Ask it to go on.", "Go on."),
    Cause.NO_ANSWER: ("Ask it for its answer.", "What is your answer?"),
    Cause.VERIFIER: ("Mend its verifier, and grade it again.", None),
    Cause.ENVIRONMENT: ("Mend its environment, then resume.", None),
    Cause.NO_CALLS: ("Look at the output of the command that started it.", None),
}


def message_of(run: Assessment, now: float) -> str:
    if run.remedy is Remedy.CHECK_FILE:
        return f"Could not be read, so the verdict is only a guess: {run.facts.problem}."
    message, mail = _sentence(run, now), run.facts.last_turn.undelivered
    if mail and run.cause not in (Cause.UNDELIVERED_MAIL, Cause.STARTING):
        message += f" Its inbox holds {units.plural(mail.waiting, 'undelivered message')}."
    if failure := run.facts.last_turn.command_error:
        message += f" Then a local command failed: {_quote(failure, 400)}."
    if run.verdict is Verdict.FINISHED and run.cause:
        message += f" Then its {run.cause} failed."
    if run.doubts:
        return f"Probably {message[0].lower()}{message[1:]} Not certain, because {', and '.join(run.doubts)}."
    return message


def runner_error_of(run: Assessment) -> str | None:
    """Return what its runner said, if the verdict rests on that."""
    error = run.facts.last_turn.runner_error
    is_decisive = error and run.evidence == Evidence(error.path or run.facts.path) and run.cause is error.cause
    return error.message if error and is_decisive and run.verdict is not Verdict.FINISHED else None


def _sentence(run: Assessment, now: float) -> str:
    facts, turn, newest = run.facts, run.facts.last_turn, run.newest
    if run.verdict is Verdict.RUNNING:
        return _running(run, now)
    if said := runner_error_of(run):
        when = f"after {_name(newest)}" if newest else "before its first model call"
        what = _STOPS.get(run.cause) or f"Failed {{}}, as {_FAILURES.get(run.cause or Cause.OTHER, 'it was reported')}"
        return f"{what.format(when)}: {_quote(said, 400)}."
    if run.cause is Cause.QUESTION:
        return _question(turn)
    if run.cause is Cause.APPROVAL and newest is None:
        return "Waiting for an approval."
    if facts.container:
        if facts.container.error:
            return f"Failed: {_error(facts.container.error)}."
        return "Finished with its output." if facts.container.has_output else "Cut off before it had its output."
    if newest is None and run.cause is Cause.BUDGET:
        return "Out of budget before its first model call."
    if newest is None and run.digest.step_count:
        return "Ended with every turn undone."
    if newest is None or run.verdict is Verdict.EMPTY:
        said = turn.empty_reason or (turn.stderr and turn.stderr[1])
        return f"Ended with no model output: {_quote(said, 400)}." if said else "Ended without making a model call."
    step = _name(newest)
    if run.verdict is Verdict.FAILED and newest.error:
        return _failed(newest.error, newest, facts.retry_limit)
    match run.cause:
        case Cause.BY_OPERATOR:
            refused = tool_in(newest, ToolState.DECLINED)
            return f"Stopped by an operator in {step}{f', and {_quote(refused.brief)} never ran' if refused else ''}."
        case Cause.NO_RESPONSE:
            said = f": stderr.log says {_quote(turn.stderr[1])}" if turn.stderr else ", and stderr.log is empty"
            return f"Ended in {step} before any response arrived{said}."
        case Cause.MID_CALL if FAILURE_IS_HIDDEN in run.doubts:
            return f"Failed or killed in {step}: no answer was recorded."
        case Cause.MID_CALL:
            return _cut_off(step, newest)
        case Cause.IN_TOOL if run.driver.died_asking and (tool := tool_in(newest, ToolState.UNANSWERED)):
            return f"Killed in {step} while it waited for approval, so {_quote(tool.brief)} never ran."
        case Cause.IN_TOOL:
            tool = tool_in(newest, ToolState.UNANSWERED)
            if turn.question and turn.question.blocks:
                return f"Killed in {step} while it waited for an answer to {_quote(turn.question.text)}."
            return f"Killed in {step} while a tool ran: {_quote(tool.brief if tool else '')} never returned."
        case Cause.BETWEEN_STEPS:
            return f"Killed after {step}, which asked for tools, before the next step began."
        case Cause.OUTPUT_LIMIT:
            return f"Cut short by the output limit in {step}, so the answer is unfinished."
        case Cause.APPROVAL:
            tool = tool_in(newest, ToolState.HELD)
            what = _quote(tool.brief if tool else (turn.hold and turn.hold.tool) or "a tool")
            why = f" ({one_line(turn.hold.reason, 160)})" if turn.hold and turn.hold.reason else ""
            return f"Waiting for approval to run {what}{why}."
        case Cause.BUDGET:
            return f"Out of budget after {step}, with work still to do."
        case Cause.UNDELIVERED_MAIL if mail := turn.undelivered:
            what = units.plural(mail.waiting, "message")
            return f"Waiting with {what} from {mail.sender} in its inbox, and no driver to deliver mail."
        case Cause.UNANSWERED_MESSAGE if mail := turn.unanswered:
            return f"Waiting with a message from {mail.sender} that was delivered but never answered."
        case Cause.REFUSAL:
            return f"Ended in {step} with the model refusing to go on."
        case Cause.PAUSED:
            return f"Paused by the provider in {step}, and never continued."
        case Cause.NO_ANSWER:
            return f"Ended in {step} with a reply that has no text."
    if ended_on_results(facts, newest):
        return f"Finished in {step}, on the result of {_quote(newest.tail.tools[-1].brief)}."
    return f"Finished with an answer in {step}."


def _question(turn: LastTurn) -> str:
    question = turn.question
    if question is None or not question.text:
        return "Waiting for the answer to a question, which only its own screen shows."
    options = (
        f" The options are {', '.join(_quote(each, 40) for each in question.options)}." if question.options else ""
    )
    return f"Waiting for an answer to {_quote(question.text, 400)}.{options}"


def process_place(pid: int | None, terminal: str | None, pane: str | None) -> str:
    """Say where a live process is, such as "pid 4242 on /dev/pts/3"."""
    if not pid:
        return ""
    if pane:
        return f"pid {pid} in tmux pane {one_line(pane)}"
    return f"pid {pid} on {one_line(terminal)}" if terminal else f"pid {pid}"


def _running(run: Assessment, now: float) -> str:
    if run.cause is Cause.STARTING:
        return "Starting: its driver is on its way."
    doing = _doing(run)
    if run.last_active is None:
        return f"{doing[0].upper()}{doing[1:]}."
    silence = units.duration(int(max(0.0, now - run.last_active)))
    if run.cause is Cause.STALLED:
        return f"Stalled: alive but silent for {silence} while {doing}."
    return f"{doing[0].upper()}{doing[1:]}. Last byte {silence} ago."


def _doing(run: Assessment) -> str:
    newest = run.newest
    if newest is None:
        return "running its tasks" if run.facts.container else "preparing its first model call"
    step, tail = _name(newest), newest.tail
    after = f" after {_error(tail.last_error)}" if tail.last_error else ""
    match busy_with(newest):
        case Cause.RETRYING:
            return f"waiting to retry {step}{after} (attempt {tail.attempts + 1} is next)"
        case Cause.IN_TOOL if tool := tool_in(newest, ToolState.RUNNING):
            return f"running {_quote(tool.brief)} for {step}"
        case Cause.STREAMING:
            doing = "thinking in" if tail.thinking else "streaming" if tail.text or tail.tools else "awaiting"
            retry = f", attempt {tail.attempts + 1}{after}" if tail.attempts and tail.attempt_open else ""
            return f"{doing} {step}{retry}"
    return f"between steps, after {step}"


def _failed(error: Error, newest: Step, retry_limit: int | None) -> str:
    attempts = newest.tail.attempts
    tries = f" after {attempts} attempts" if attempts > 1 else ""
    sentence = f"Failed in {_name(newest)}{tries}: {_FAILURES[error.cause]} ({_error(error)})."
    if had_retries_left(error, attempts, retry_limit):
        sentence += " It had retries left, so it may have been cut while waiting to retry."
    return sentence


def _cut_off(step: str, newest: Step) -> str:
    tail = newest.tail
    if newest.damage and not tail.history:
        return f"Left with no readable response in {step}: {newest.damage}."
    if tail.newline_missing:
        return f"Killed at the very end of {step}: only the last newline of its response is missing."
    if tail.retry_announced and tail.last_error:
        return f"Killed in {step} while waiting to retry after {_error(tail.last_error)}."
    if tail.history and tail.history[-1].framing is not None:
        return f"Cut off in {step}: its response does not close with a finish and an end."
    if tail.text or tail.tools or tail.thinking:
        return f"Killed in {step} in the middle of the model's answer, and its driver is gone."
    return f"Killed in {step} before any answer was recorded, and its driver is gone."


def advice_of(run: Assessment) -> str | None:
    place = process_place(run.pid, run.driver.terminal, run.driver.pane)
    where = f" ({place})" if place else ""
    match run.remedy:
        case Remedy.CHECK_FILE:
            return f"Check {one_line(run.newest.path if run.newest else run.facts.path)}."
        case Remedy.STOP_DRIVER:
            return f"If nothing should take this long, stop its driver{where} and resume the run."
        case Remedy.ANSWER:
            return f"Answer it in its terminal{where}."
        case Remedy.TAKE_TURN:
            first = "" if run.cause is None else f"{_ADVICE[run.cause][0]} "
            return f"{first}It is your turn, in its terminal{where}."
        case Remedy.RUN_AGAIN:
            return "Read any errors here and below, fix what they name, and run it again."
        case Remedy.TRY_AGAIN:
            return re.sub(r"([Rr])esume(?: it)?", r"\1un it again", _advice_for_cause(run))
        case Remedy.READ_OUTPUT | Remedy.RESUME:
            return _advice_for_cause(run)
    return None


def _advice_for_cause(run: Assessment) -> str:
    error, question = run.newest and run.newest.error, run.facts.last_turn.question
    if run.cause is Cause.RATE_LIMIT and error and error.resets:
        return f"The limit resets {one_line(error.resets)}. Resume after that."
    if FAILURE_IS_HIDDEN in run.doubts:
        return "Look for an error in the output of the command that started it, then resume."
    if run.cause is Cause.IN_TOOL and question and question.blocks:
        return "Resume it, and answer."
    if run.cause is Cause.IN_TOOL and run.driver.died_asking:
        return "Resume it, and approve or deny the call."
    return _ADVICE[run.cause][0]


def resume_of(run: Assessment) -> str | None:
    """Return the shell command that moves the run on."""
    return _command(run.facts.commands, _ADVICE[run.cause][1]) if run.remedy is Remedy.RESUME else None


def _command(commands: Commands, say: str | None) -> str | None:
    words = (*commands.tell, say) if say and commands.tell else commands.resume
    if not words:
        return None
    return (f"cd {shlex.quote(commands.folder)} && " if commands.folder else "") + shlex.join(words)


def _name(step: Step) -> str:
    word = "turn" if step.is_turn else "step"
    return f"its last {word}" if step.seq == UNNUMBERED else f"{word} {step.seq}"


def _error(error: Error) -> str:
    return one_line(error.brief, 160).rstrip(".")


def _quote(text: str, limit: int = 120) -> str:
    return f"“{one_line(text, limit)}”"
