"""The commands with `--on` or `--via`: each asks every host, and prints their answers as it prints its own."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from inspector.cli.commands import check, compare, errors, listing, search, steps, summary
from inspector.cli.output import Output
from inspector.model.problem import Problem
from inspector.model.vocabulary import EXIT_CODES, EXIT_USAGE, Verdict
from inspector.present import labels
from inspector.queries.check import Gates
from inspector.queries.counting.bill import add_bills
from inspector.queries.order import as_it_is
from inspector.remote.fleet import NOT_WAITED_FOR, Fleet, Reply, from_host
from inspector.remote.question import ask_host, hosts_of
from inspector.remote.rows import with_unique_short_ids
from inspector.remote.totals import totals_over
from inspector.rules.cost import add_costs
from inspector.rules.exit_code import exit_code
from inspector.schema.comparison import Comparison
from inspector.schema.findings import Errors, Matches
from inspector.schema.listing import Check, Listing
from inspector.schema.steps import StepsDocument
from inspector.schema.totals import Totals

_RUNNING = EXIT_CODES[Verdict.RUNNING]


def run(command: str, options: Namespace, out: Output) -> int:
    hosts = hosts_of(options)
    options.name_calls = len(hosts) > 1 and command not in ("list", "search", "compare")
    fleet = Fleet(hosts, partial(ask_host, options), out.warn, fail_fast=options.wait and options.fail_fast)
    out.more_keys = lambda: {"hosts": [{"host": host.name, "problem": why} for host, why in fleet.problems.items()]}
    code = _COMMANDS[command](fleet, options, out) or 0
    # That nothing matched proves nothing if a host did not answer.
    return EXIT_USAGE if fleet.has_problems and (not code or command == "search") else code


def _list(fleet: Fleet, options: Namespace, out: Output) -> None:
    replies = fleet.ask("list", Listing)
    rows = with_unique_short_ids([row for host, own in replies for row in from_host(host, own.conversations)])
    if rows or options.json or not fleet.is_silent:
        listing.print_list(rows, as_it_is, sum(own.filtered_out for _, own in replies), options, out)
    if not options.json:
        out.warn_after_output(labels.skipped_records(row.skipped_records for row in rows))


def _steps(fleet: Fleet, options: Namespace, out: Output) -> None:
    found = [each for host, own in fleet.ask("steps", StepsDocument) for each in from_host(host, own.conversations)]
    if found or options.json or options.csv or not fleet.is_silent:
        steps.print_steps(found, options, out)


def _errors(fleet: Fleet, options: Namespace, out: Output) -> None:
    if (replies := fleet.ask("errors", Errors)) or options.json:
        tools = tuple(each for host, own in replies for each in from_host(host, own.tools or ()))
        merged = Errors(
            errors=tuple(each for host, own in replies for each in from_host(host, own.errors)),
            failed_tools=sum(own.failed_tools for _, own in replies),
            tools=tools if options.tools or options.group else None,
        )
        errors.print_errors(merged, options, out)


def _summary(fleet: Fleet, options: Namespace, out: Output) -> None:
    if (replies := fleet.ask("summary", Totals)) or options.json:
        summary.print_summary(totals_over(dict(replies), options.by), options, out)


def _compare(fleet: Fleet, options: Namespace, out: Output) -> None:
    """Both runs are on one host, and the first that has them answers."""
    for host, own in fleet.in_order(fleet.replies("compare", Comparison))[:1]:
        a, b = from_host(host, (own.a, own.b))
        compare.print_comparison(replace(own, a=a, b=b), options, out)


def _search(fleet: Fleet, options: Namespace, out: Output) -> int:
    matches = (each for host, own in fleet.replies("search", Matches) for each in from_host(host, own.matches))
    return search.print_matches(matches, search.pattern_of(options), options, out)


def _check(fleet: Fleet, options: Namespace, out: Output) -> int:
    replies = fleet.in_order(_until_trouble(fleet, options))
    rows = tuple(row for host, own in replies for row in from_host(host, own.conversations))
    counted = fleet.counted_once("check", Check, replies)
    # A host that could not read some of its runs answers with that code.
    has_problems = fleet.has_problems or any(own.exit_code == EXIT_USAGE for _, own in replies)
    code, timed_out = (
        exit_code(rows, strict=options.strict, has_problems=has_problems),
        any(own.timed_out for _, own in replies),
    )
    bill = add_bills(own.bill for _, own in counted)
    if (
        NOT_WAITED_FOR in fleet.problems.values()
        and check.gates_of(options).is_over_the_cap(bill)
        and code == EXIT_USAGE
    ):
        code = _RUNNING
    merged = Check(
        exit_code=_RUNNING if timed_out and (not rows or code in (0, EXIT_USAGE)) else code,
        timed_out=timed_out,
        cost=add_costs(own.cost for _, own in counted),
        bill=bill,
        conversations=rows,
        secrets_replaced=sum(own.secrets_replaced or 0 for _, own in replies) or None,
    )
    problems = [Problem(host.label, why) for host, why in fleet.problems.items() if why]
    return check.conclude(merged, problems, None, options, out)


def _until_trouble(fleet: Fleet, options: Namespace) -> Iterator[Reply[Check]]:
    so_far, gates = [], check.gates_of(options)
    with closing(fleet.replies("check", Check)) as coming:
        for reply in coming:
            yield reply
            so_far.append(reply)
            if options.fail_fast and (reply.document.exit_code not in (0, _RUNNING) or _are_over(fleet, gates, so_far)):
                return


def _are_over(fleet: Fleet, gates: Gates, replies: list[Reply[Check]]) -> bool:
    """The hosts are asked what they share only once their sum is over the cap."""
    if not gates.is_over_the_cap(add_bills(own.bill for _, own in replies)):
        return False
    return gates.is_over_the_cap(add_bills(own.bill for _, own in fleet.counted_once("check", Check, replies)))


_COMMANDS = {
    "list": _list,
    "steps": _steps,
    "check": _check,
    "errors": _errors,
    "summary": _summary,
    "search": _search,
    "compare": _compare,
}
