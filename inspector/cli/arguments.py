"""Builds each command's parser from the tables, and parses a command line."""

import argparse
import os
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from inspector.cli.command_table import COMMANDS, OPTIONS, PRICED, SCREEN
from inspector.cli.option_values import Once
from inspector.model.problem import InspectError
from inspector.model.vocabulary import Cause, Verdict
from inspector.present.log_guard import LogGuard
from inspector.present.text import safe
from inspector.queries.counting.groupings import keys_in
from inspector.queries.filter import Filter, Period
from inspector.rules.verdict import STALLED_AFTER
from inspector.version import __version__

_ABOUT = """\
Is an agent's run alive, how did each model call end, and what now?

With no command it opens the screen, or prints `steps` into a pipe.

commands (each has its own --help):"""
_PATHS = """\
PATH is whatever you have at hand: a litany workspace or any part of one, a
file of any harness that `yog-inspect formats` lists, or a folder of those.
A project's folder means its runs, and a conversation's id chooses it.
With none, the current folder and every harness's default place are searched.
The commands also take - for standard input."""
_EXAMPLES = """\
examples:
  yog-inspect --demo                 watch a scripted run
  yog-inspect .                      the runs of this project
  yog-inspect                        every run on this machine
  yog-inspect check --wait ws        wait for a run, and exit by how it ended
  yog-inspect follow - < out.jsonl   read a capture from standard input"""
_EXIT_CODES = """\
exit codes: 0 finished, 1 failed, 2 bad usage or unreadable, 3 killed,
4 no model output, 5 incomplete, 6 waiting, 7 running or timed out,
8 refused by --fail-on or --max-cost, 70 a bug in yog-inspect"""


class _Parser(argparse.ArgumentParser):
    def _print_message(self, message: str, file: object = None) -> None:
        super()._print_message(LogGuard()(safe(message)), file)  # type: ignore[arg-type]


def parse(argv: list[str], now: Callable[[], float]) -> argparse.Namespace:
    """Parse a command line, in which the command, the options and the paths may be mixed in any order.

    argparse's subparsers allow neither that, nor a default command. So each command has a whole parser of its own.
    """
    # Intermixed parsing mishandles `--`, so the paths after one are set aside.
    cut = argv.index("--") if "--" in argv else len(argv)
    name = _command_name(argv[:cut])
    parser = parser_of(name)
    options = parser.parse_intermixed_args(argv[:cut])
    if name:
        options.paths.remove(name)
    options.paths += argv[cut + 1 :]
    bounds = {bound: moment(now()) for bound in Period._fields if (moment := getattr(options, bound, None))}
    period = Period(**bounds)
    if name == "summary":
        options.by = options.by and ",".join(options.by)
        keys_in(options.by)
        period = period.for_a_trend(now()) if options.trend else period
    options.filter = _filter_of(options, period)
    options.wants_reports = name == "check" and (options.junit is not None or options.github)
    only_verdicts = name == "check" and options.max_cost is None and not (options.wants_reports or options.json)
    shows_no_cost = only_verdicts or (name == "follow" and not options.json)
    options.is_priced = (name or "screen") in PRICED.split() and not shows_no_cost
    if name == "follow" and options.changes_only:
        options.verdicts = True
    if name == "steps" and options.content and not (options.json or options.jsonl):
        parser.error("--content goes with --json or --jsonl")
    if options.csv and (options.json or options.jsonl):
        parser.error("give only one of --csv, --json and --jsonl")
    if name == "search":
        options.pattern = options.paths.pop(0) if options.paths else parser.error("give a PATTERN to search for")
    if name == "compare" and (len(options.conversation or options.paths) != 2 or "-" in options.paths):
        parser.error("give two runs, each a path or an id, or else -c twice")
    if name == "keep" and "-" in options.paths:
        parser.error("standard input is no file to keep")
    if name == "errors" and options.limit and not options.group:
        parser.error("--limit goes with --group")
    if name == "cache" and options.paths:
        parser.error("it takes no PATH")
    if options.demo and options.paths:
        parser.error("--demo stands in for PATH, so give one or the other")
    if name == "check" and not options.wait and (options.timeout is not None or options.fail_fast):
        parser.error("--timeout and --fail-fast go with --wait")
    if name == "check" and options.allow_unpriced and options.max_cost is None:
        parser.error("--allow-unpriced goes with --max-cost")
    if name == "changes" and options.output is not None and (options.json or not options.patch or not options.output):
        parser.error("-o names the file for --patch, and does not go with --json")
    if name == "changes" and options.commands and (options.patch or options.file is not None):
        parser.error("--commands goes with neither --patch nor --file")
    if name == "show" and options.transcript and options.step is not None:
        parser.error("--transcript prints every step, so give it or --step")
    return options


def _filter_of(options: argparse.Namespace, period: Period) -> Filter:
    """A project that is written as a path, and is a folder, means the projects in that folder."""

    def given(name: str) -> tuple[Any, ...]:
        return tuple(getattr(options, name, None) or ())

    folders = [text for text in given("project") if os.path.isdir(text) and ("/" in text or text.startswith("."))]
    return Filter(
        period=period,
        projects=tuple(text for text in given("project") if text not in folders),
        folders=tuple(map(os.path.realpath, folders)),
        models=given("model"),
        branches=given("branch"),
        verdicts=tuple(map(Verdict, given("verdict"))),
        causes=tuple(map(Cause, given("cause"))),
        attention=getattr(options, "attention", False),
    )


def first_word(argv: list[str]) -> str:
    """Return the first word that is neither an option nor an option's value, or an empty string."""
    finder = _Parser("yog-inspect", add_help=False, allow_abbrev=False)
    finder.add_argument(*{flag for each in OPTIONS if each.metavar for flag in each.flags.split()}, nargs="?")
    return next((word for word in finder.parse_known_args(argv)[1] if not word.startswith("-")), "")


def _command_name(argv: list[str]) -> str | None:
    word = first_word(argv)
    may_be_mistyped = word not in COMMANDS and word.isalpha() and not os.path.lexists(word)
    if may_be_mistyped and (close := get_close_matches(word.lower(), COMMANDS, n=1)):
        raise InspectError(f"{word}: no such command, file or folder. Did you mean `{close[0]}`?")
    return word if word in COMMANDS else None


def parser_of(name: str | None) -> argparse.ArgumentParser:
    """Return the parser of a command, or of the screen if none is named."""
    command = COMMANDS[name] if name else SCREEN
    parser = _Parser("yog-inspect", formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False)
    if name:
        parser.prog, parser.usage = (
            f"yog-inspect {name}",
            f"%(prog)s {'PATTERN ' if name == 'search' else ''}[PATH ...] [options]",
        )
        parser.description = f"{command.verb} {command.prints}.\n\n{_PATHS}"
        if name == "compare":
            parser.usage = "%(prog)s A B [options]\n       %(prog)s [PATH ...] -c A -c B [options]"
        if name == "cache":
            parser.usage, parser.description = "%(prog)s [options]", f"Prints {command.prints}."
        parser.epilog = "examples:" + "".join(f"\n  {parser.prog} {each}" for each in command.examples.split("; "))
        parser.epilog += f"\n\n{_EXIT_CODES}" if name in ("check", "follow") else ""
    else:
        listed = "\n".join(f"  {name:<9}{each.prints}" for name, each in COMMANDS.items())
        parser.usage, parser.description = "%(prog)s [COMMAND] [PATH ...] [options]", f"{_ABOUT}\n{listed}\n\n{_PATHS}"
        parser.epilog = f"{_EXAMPLES}\n\nOnly check and follow exit by the verdict.\n{_EXIT_CODES}"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"yog-inspect {__version__}")
    for option in (each for each in OPTIONS if not each.commands or (name or "screen") in each.commands.split()):
        kind: dict[str, Any] = (
            {"metavar": option.metavar, "action": Once} if option.metavar else {"action": "store_true"}
        )
        parser.add_argument(*option.flags.split(), help=option.help, **{**kind, **option.more})
    parser.set_defaults(command=command, source=[], stalled_after=STALLED_AFTER, color="auto")
    parser.set_defaults(
        name=name, demo=False, as_host=False, csv=False, no_redact=False, on=[], via=[], host_timeout=30.0
    )
    parser.set_defaults(
        prices=None, content=False, jsonl=False, csv=False, wait=False, forever=False, reports=None
    )  # These are read for every command.
    return parser
