"""The commands that wait for a run: `follow` and `check --wait`."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from inspector.acting.calling import Caller
from inspector.acting.hook import Hook
from inspector.cli.commands.check import conclude_here, gates_of
from inspector.cli.narration import JsonPrinter, Printer, StreamingPrinter
from inspector.cli.output import Output
from inspector.discovery.plugins import plugin_warnings
from inspector.live.following import Narrator
from inspector.live.waiting import RunWaiter
from inspector.model.judged.assessment import Assessment
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_CODES, EXIT_USAGE, Verdict
from inspector.present import units
from inspector.queries.counting.bill import bill_of
from inspector.queries.history import History
from inspector.rules.exit_code import counted, worst
from inspector.rules.verdict import GRACE

Status = tuple[Verdict | None, str | None]  # A verdict, and why the run needs attention.


def _trees(waiter: RunWaiter, out: Output) -> Iterator[Sequence[Assessment]]:
    """Yield the waiter's trees, and warn of each notice and problem once."""
    monitor = waiter.monitor
    for tree in waiter.trees():
        problems = (f"{problem.path}: cannot be read: {problem.cause}" for problem in monitor.inspection.problems)
        patience = units.duration(waiter.history.stalled_after)
        hidden = (
            f"{each.label}: it may still be running, because {why}. Waiting until it has been silent for {patience}."
            for each in tree
            if (why := waiter.hidden.get(each.key))
        )
        out.warn_once(filter(None, (monitor.notice, *plugin_warnings(), *problems, *hidden)))
        yield tree


def _check_still_there(waiter: RunWaiter) -> None:
    if waiter.lost:
        raise InspectError(f"{waiter.lost.facts.path}: it was moved or deleted while we watched")


def wait(history: History, options: Namespace, out: Output, input_ended: Callable[[], bool] | None) -> int:
    waiter = RunWaiter(history, input_ended, poll=options.poll, grace=GRACE, timeout=options.timeout)
    with closing(waiter):
        for tree in _trees(waiter, out):
            out.flush()  # If whoever asked has gone, as when an ssh connection drops, this ends the wait.
            in_trouble = any(
                each.is_trouble and each.key not in waiter.hidden for each in counted(tree, strict=options.strict)
            )
            if waiter.is_over or (options.fail_fast and in_trouble and not waiter.in_grace):
                break
            is_capped = options.fail_fast and options.max_cost is not None
            if is_capped and gates_of(options).is_over_the_cap(bill_of(tree, history.filter, history.prices)):
                break
            if waiter.timed_out:
                out.warn(f"still running after {options.timeout:g} s")
                return conclude_here(history, tree, options, out, timed_out=True)
    _check_still_there(waiter)
    return conclude_here(history, tree, options, out)


def follow(history: History, options: Namespace, out: Output, input_ended: Callable[[], bool] | None) -> int:
    printer = (JsonPrinter if options.json else StreamingPrinter if out.mode.streams else Printer)(out, history)
    printer.dates_verdicts = options.verdicts
    printed: dict[str, Status] | None = None
    waiter = RunWaiter(
        history, input_ended, poll=options.poll, pace=0.02, timeout=options.timeout, forever=options.forever
    )
    hook = Hook(options.exec, out.warn, redact=not options.no_redact) if options.exec else None
    caller: Caller[Assessment] = Caller(out.clock.now())

    def call(*, is_last: bool = False) -> None:
        if hook:
            for each in caller.due(out.clock.monotonic(), is_last=is_last):
                hook.call(history.row(each))
            hook.close() if is_last else hook.tend()

    with closing(waiter):
        monitor = waiter.monitor
        # Standard input is replayed from its start, because nobody else can have seen it.
        narrator = Narrator(history, monitor, from_start=options.all or input_ended is not None)
        try:
            for tree in _trees(waiter, out):
                if hook:
                    caller.take(tree, out.clock.monotonic(), is_first_reading=printed is None)
                    call()
                if printed is None:  # With --forever, runs that had already finished are not reported.
                    printed = {
                        each.key: _status(each)
                        for each in tree
                        if options.changes_only
                        or (options.forever and each.verdict is Verdict.FINISHED and not each.attention)
                    }
                monitor.attend_to(next((history.owner(each.key) for each in tree if each.running), None))
                for update in () if options.verdicts else narrator.narrate(tree):
                    printer.update(update)
                if waiter.timed_out or (options.forever and waiter.time_is_up()):
                    break
                if narrator.behind:
                    waiter.hurry()
                elif waiter.is_over and not options.forever:
                    break
                else:
                    in_sight = [each for each in tree if each.key not in waiter.hidden]
                    for each in _changes(in_sight, printed, options, waiter.running):
                        printer.verdict(each)
                printer.flush()
        finally:
            printer.flush(last=True)
            call(is_last=True)
    _check_still_there(waiter)
    code = history.exit_code(tree, strict=options.strict)
    if waiter.timed_out:
        out.warn(f"still running after {options.timeout:g} s")
        code = EXIT_CODES[Verdict.RUNNING]
    return _conclude(printer, tree, printed or {}, options, code)


def _status(conversation: Assessment) -> Status:
    return conversation.verdict, conversation.attention


def _changes(
    tree: Sequence[Assessment], printed: dict[str, Status], options: Namespace, running: bool
) -> Iterator[Assessment]:
    """Yield the conversations whose verdict is to be printed now. Once nothing runs, `_conclude` prints the rest."""
    for each in tree:
        status = _status(each)
        if printed.get(each.key) == status:
            continue
        is_news = options.verdicts or not each.running or each.needs_attention
        if each.housekeeping and not each.is_trouble:
            is_news = False
        if running or options.forever or not is_news:
            printed[each.key] = status
            if is_news:
                yield each


def _conclude(
    printer: Printer, tree: Sequence[Assessment], printed: dict[str, Status], options: Namespace, code: int
) -> int:
    """Print the remaining verdicts, ending with the one that decides the exit code."""
    those_that_count = counted(tree, strict=options.strict)
    verdict = Verdict.RUNNING if code == EXIT_CODES[Verdict.RUNNING] else worst(those_that_count)
    deciding = next((each for each in those_that_count if each.verdict is verdict), next(iter(those_that_count), None))
    for each in tree:
        if each is not deciding and printed.get(each.key) != _status(each) and not each.is_finished_housekeeping:
            printer.verdict(each)
    if code in (EXIT_USAGE, EXIT_CODES[Verdict.RUNNING]) and deciding is None:
        return code
    if deciding is None or verdict is Verdict.EMPTY:
        printer.nothing(deciding)
    elif options.json or not options.verdicts or printed.get(deciding.key) != _status(deciding):
        printer.verdict(deciding, code)
    return code
