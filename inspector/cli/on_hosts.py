"""The commands with `--on` or `--via`: each asks every host, and prints their answers as one."""

import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

import msgspec

from inspector.cli import documents, tables
from inspector.cli.commands import check, listing, search, summary
from inspector.cli.commands.steps import print_rows
from inspector.cli.output import Output
from inspector.model.conversation import Conversation
from inspector.model.facts import Facts
from inspector.model.match import Found
from inspector.model.problem import InspectError, Problem
from inspector.model.vocabulary import EXIT_CODES, EXIT_GATE, EXIT_USAGE, Verdict
from inspector.present import units
from inspector.queries.pattern import Pattern
from inspector.reading.inspection import Inspection
from inspector.remote import wire
from inspector.remote.asking import ask_all
from inspector.remote.conversations import conversations_of, findings_of, short_ids_of
from inspector.remote.host import Host
from inspector.remote.question import ask_host, hosts_of
from inspector.remote.totals import add_totals
from inspector.rules.cost import no_prices
from inspector.rules.summary import Group
from inspector.system.json_values import Json

_T = TypeVar("_T")
_RUNNING, _EMPTY = EXIT_CODES[Verdict.RUNNING], EXIT_CODES[Verdict.EMPTY]
_WORST_FIRST = (*filter(None, EXIT_CODES.values()), EXIT_GATE, EXIT_USAGE, 0)
_CONVERSATION_OF_MATCH = attrgetter("conversation", "label", "source", "project", "path")
_OF_ONE_MACHINE = ("conversation", "project")


class _Reply(NamedTuple, Generic[_T]):
    host: Host
    document: Json
    decoded: _T

    def rows(self, key: str) -> list[Json]:
        return [row | {"host": self.host.name} for row in self.document[key]]


class _Fleet:
    """The hosts of one command line, and what became of asking them."""

    def __init__(self, options: Namespace, out: Output) -> None:
        self.options, self.out, self.hosts = options, out, hosts_of(options)
        self.problems: dict[Host, str | None] = dict.fromkeys(self.hosts, "it was not waited for")

    def replies(self, command: str, kind: type[_T]) -> Generator[_Reply[_T], None, None]:
        """Yield the answers as they come, and warn of each host that gives none."""
        empty = []
        with closing(ask_all(self.hosts, partial(ask_host, command, self.options))) as answers:
            for host, document, failure, warnings, has_nothing in answers:
                self.problems[host] = None if has_nothing else failure
                if has_nothing:
                    empty.append(f"{host.label}: {failure}")
                self.out.warn_once(f"{host.label}: {each}" for each in warnings)
                if document is not None:
                    try:
                        reply = _Reply(host, document, wire.decoded(document, kind))
                    except msgspec.ValidationError as error:
                        self.problems[host] = wire.not_understood(error)
                    else:
                        yield reply
                if problem := self.problems[host]:
                    self.out.warn(f"{host.label}: {problem}")
                    if self.options.wait and self.options.fail_fast:
                        return
        if len(empty) == len(self.hosts):
            raise InspectError("\n".join(empty))

    def in_order(self, command: str, kind: type[_T]) -> list[_Reply[_T]]:
        return sorted(self.replies(command, kind), key=lambda reply: self.hosts.index(reply.host))

    def print_document(self, fields: Json) -> None:
        hosts = [{"host": host.name, "problem": problem} for host, problem in self.problems.items()]
        documents.print_document(self.out, fields | {"hosts": hosts})

    @property
    def is_silent(self) -> bool:
        """Whether no host gave a full answer, so that "there is nothing" would be a guess."""
        return all(self.problems.values())

    def exit_code(self, code: int = 0) -> int:
        return code or (EXIT_USAGE if any(self.problems.values()) else 0)


def run(command: str, options: Namespace, out: Output) -> int:
    return _COMMANDS[command](_Fleet(options, out), options, out)


def _tree(replies: Sequence[_Reply[wire.Conversations]] | Sequence[_Reply[wire.Verdicts]]) -> list[Conversation]:
    return [each for reply in replies for each in conversations_of(reply.host, reply.decoded.conversations)]


def _list(fleet: _Fleet, options: Namespace, out: Output) -> int:
    replies = fleet.in_order("list", wire.Conversations)
    tree = _tree(replies)
    if options.json:
        rows = (row for reply in replies for row in reply.rows("conversations"))
        by_key = {each.key: row for each, row in zip(tree, rows, strict=True)}
        fleet.print_document({"conversations": [by_key[each.key] for each in listing.for_json(tree, options)]})
    elif tree or not fleet.is_silent:
        listing.print_list(out, tree, options, short_ids_of(tree))
    return fleet.exit_code()


def _steps(fleet: _Fleet, options: Namespace, out: Output) -> int:
    replies = fleet.in_order("steps", wire.Conversations)
    rows = [row for reply in replies for row in reply.rows("conversations")]
    if options.jsonl or options.csv:
        print_rows(out, (flat for row in rows for flat in documents.flat_steps(row, options.content)), options)
    elif options.json:
        fleet.print_document({"conversations": rows})
    elif rows or not fleet.is_silent:
        tables.print_steps(out, _tree(replies), out.clock.now(), no_prices)
    return fleet.exit_code()


def _check(fleet: _Fleet, options: Namespace, out: Output) -> int:
    replies = []
    with closing(fleet.replies("check", wire.Verdicts)) as coming:
        for reply in coming:
            replies.append(reply)
            if options.fail_fast and reply.decoded.exit_code not in (0, _RUNNING):
                break
    replies.sort(key=lambda reply: fleet.hosts.index(reply.host))
    code = _worst_code([reply.decoded for reply in replies], fleet)
    refusals = [f"{reply.host.label}: {each}" for reply in replies for each in reply.decoded.refusals]
    tree, fields = _tree(replies), {"exit_code": code, "refusals": refusals}
    rows = [row for reply in replies for row in reply.rows("conversations")]
    if reports := options.reports:
        inspection = Inspection([])
        inspection.problems = tuple(Problem(host.label, why) for host, why in fleet.problems.items() if why)
        tree, rows = reports.write(inspection, tree, refusals, code), reports.without_secrets(rows)
        fields["secrets_replaced"] = reports.secrets_replaced
        if reports.uses_stdout:
            return code
    if options.json:
        fleet.print_document(fields | {"conversations": rows})
    else:
        check.print_verdicts(out, tree, {each.key for each in tree if not each.parent_told}, refusals, code)
    return code


def _worst_code(answers: Sequence[wire.Verdicts], fleet: _Fleet) -> int:
    """A host with no conversation in the period says nothing against those that have some."""
    codes = [each.exit_code for each in answers if each.conversations or each.exit_code not in (0, _EMPTY)]
    if not any(codes):  # An answer that contradicts itself is no success.
        codes += [EXIT_CODES[row.verdict] for each in answers for row in each.conversations if row.counts]
    if not codes:
        return fleet.exit_code() or _EMPTY
    return fleet.exit_code(min(codes, key=_WORST_FIRST.index))


def _errors(fleet: _Fleet, options: Namespace, out: Output) -> int:
    replies = fleet.in_order("errors", wire.Errors)
    if options.json:
        fleet.print_document({"errors": [row for reply in replies for row in reply.rows("errors")]})
    elif replies:
        tables.print_errors(out, [each for reply in replies for each in findings_of(reply.host, reply.decoded.errors)])
    return fleet.exit_code()


def _summary(fleet: _Fleet, options: Namespace, out: Output) -> int:
    """Without `--by`, the groups are the hosts."""
    replies = fleet.in_order("summary", wire.Totals)
    parts: dict[tuple[str, str], list[wire.Totals]] = defaultdict(list)
    host_of: dict[tuple[str, str], str | None] = {}
    for host, _, totals in replies:
        for each in totals.groups if options.by else (totals,):
            name = (each.key, each.label) if options.by else (host.label, host.label)
            if options.by in _OF_ONE_MACHINE:
                name = each.key, f"{host.label}: {each.label}"
            if options.by in (None, *_OF_ONE_MACHINE):
                host_of[name] = host.name
            parts[name].append(each)
    groups = [Group(*name, add_totals(parts[name])) for name in sorted(parts, key=lambda name: name[::-1])]
    total = add_totals([reply.decoded for reply in replies])
    skipped = sum(reply.decoded.skipped_records for reply in replies)
    if options.json:
        fields = documents.summary_with_groups(total, skipped, options.by or "host", groups)
        for row in fields["groups"]:
            row["host"] = host_of.get((row["key"], row["label"]))
        fleet.print_document(fields)
    elif replies:
        said = f"{units.plural(skipped, 'unknown record')} skipped" if skipped else None
        summary.print_summary(out, total, said, options.by or "host", groups)
    return fleet.exit_code()


def _search(fleet: _Fleet, options: Namespace, out: Output) -> int:
    pattern = Pattern(options.pattern, regex=options.regex, ignore_case=options.ignore_case)
    rows: list[Json] = []
    for reply in fleet.replies("search", wire.Matches):
        if not options.json and reply.decoded.matches:
            out.lines(([],) if rows and not options.files_with_matches else ())
            found = _found(reply.host, reply.decoded.matches, pattern.regex)
            search.print_matches(out, found, _flags_for(reply.host, options), names_only=options.files_with_matches)
        rows += reply.rows("matches")
    if options.json:
        fleet.print_document({"matches": rows})
    return fleet.exit_code() or (0 if rows else 1)


def _found(
    host: Host, rows: Sequence[wire.MatchRow], regex: re.Pattern[str]
) -> Iterator[tuple[Facts, Iterator[Found]]]:
    def found(row: wire.MatchRow) -> Found:
        spans = tuple(match.span() for match in regex.finditer(row.text)) or ((0, 0),)
        return Found(row.conversation, row.step, row.where, row.text, spans)

    for (own, label, source, project, path), same in groupby(rows, _CONVERSATION_OF_MATCH):
        yield Facts(host.label, own, source, f"{host.label}: {label}", path, project), map(found, same)


def _flags_for(host: Host, options: Namespace) -> tuple[str, ...]:
    return () if host.name is None else ("--on" if host.name in options.on else "--via", host.name)


_COMMANDS = {"list": _list, "steps": _steps, "check": _check, "errors": _errors, "summary": _summary, "search": _search}
