"""The tables of commands and options, and the parser that is built from them.

To add a command, write a function like `summary.run` in a module of `commands`, and name it in `COMMANDS`.
"""

import argparse
import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

from inspector.cli.option_values import Once, count_of, moment_of, seconds_of, some_of, usd_of
from inspector.discovery.plugins import all_formats
from inspector.model.problem import InspectError
from inspector.model.vocabulary import Cause, Verdict
from inspector.model.warning import WarningKind
from inspector.present.conversation_table import COLUMNS
from inspector.present.log_guard import LogGuard
from inspector.present.text import safe
from inspector.queries.filter import Filter, Period
from inspector.queries.totals import GROUPINGS
from inspector.rules.verdict import STALLED_AFTER
from inspector.version import __version__

_ABOUT = """\
Is an agent's run alive, how did each model call end, and what now?

With no command it opens the screen, or prints `steps` into a pipe.

commands (each has its own --help):"""
_PATHS = """\
PATH is whatever you have at hand: a litany workspace or any part of one, a
file of any harness that `yog-inspect formats` lists, or a folder of those.
With none, the current folder and every harness's default place are searched.
The commands also take - for standard input."""
_EXAMPLES = """\
examples:
  yog-inspect --demo                 watch a scripted run
  yog-inspect ~/work/ws              watch a workspace, or browse it afterwards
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


class _PrintCompletion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: object, shell: object, flag: object = None) -> None:
        print(resolve_name("inspector.cli.completion:script")(shell))
        parser.exit()


class Command(NamedTuple):
    function: str  # It is written as `module:name`, and imported only when the command runs.
    prints: str
    examples: str  # Semicolons separate them.


class Option(NamedTuple):
    flags: str
    commands: str  # These commands take it. With none named, every command does.
    help: str
    metavar: str | None = None  # An option without one is a switch.
    more: Mapping[str, Any] = {}  # These are passed to `add_argument`.


SCREEN = Command("screen:run", "", "")  # It runs when no command is named.
COMMANDS = {
    "list": Command("listing:run", "one row a conversation, those that need you first", "--since 12h; ws --json"),
    "steps": Command("steps:run", "the steps table: attempts, framing, ending, error", "ws -c Fix; ws --jsonl"),
    "check": Command("check:run", "the verdicts, with an exit code", "ws; ws --wait --timeout 10m --fail-fast"),
    "errors": Command("errors:run", "every error in the tree, recovered ones too", "ws; ws --tools"),
    "show": Command("show:run", "a post-mortem in Markdown, for a bug report", "ws -c Fix; ws -c Fix --step 3"),
    "summary": Command("summary:run", "totals: verdicts, retries, errors, tokens, cost, time", "--since 3d --by model"),
    "changes": Command("changes:run", "the files that the tools wrote, and the diffs", "ws; ws -c Fix --patch"),
    "search": Command(
        "search:run", "the lines that match a pattern, in any conversation", "ECONNRESET; --regex 'fail(ed|ure)' ws"
    ),
    "export": Command(
        "export:run", "a page to share, or OpenTelemetry traces", "ws --format html -o run.html; ws --format otlp"
    ),
    "formats": Command("formats:run", "each format, where it was looked for, and what was found", "--json; ~/runs"),
    "follow": Command("watching:follow", "append-only live output, until nothing runs", "ws; --verdicts --forever"),
    "cache": Command("cache:run", "where the cache is, and its size", "--json; --clear"),
}
_READ_RUNS = "screen list steps check errors show summary changes search export follow"
_LOOK_FOR_RUNS = f"{_READ_RUNS} formats"
_SOURCES = [each.name for each in all_formats()]
_ON_HOSTS = "screen list steps check errors summary search"
_REPEATED = {"action": "append"}
_PRICED = "screen list steps check show summary follow export"
OPTIONS = (
    Option("--demo", _LOOK_FOR_RUNS, "inspect a scripted run in a temporary folder"),
    Option(
        "-c --conversation",
        _LOOK_FOR_RUNS,
        "only this one and its descendants; a prefix will do",
        "ID_OR_NAME",
        _REPEATED,
    ),
    Option("--source", _LOOK_FOR_RUNS, f"only {', '.join(_SOURCES)}", "NAME", some_of(_SOURCES)),
    Option(
        "--project", _READ_RUNS, "only projects whose path has this text, or that are in this folder", "TEXT", _REPEATED
    ),
    Option("--model", _READ_RUNS, "only models whose name has this text", "TEXT", _REPEATED),
    Option("--branch", _READ_RUNS, "only runs that began on this git branch", "NAME", _REPEATED),
    Option("--verdict", _READ_RUNS, f"only {', '.join(Verdict)}", "WORD", some_of(Verdict)),
    Option("--cause", _READ_RUNS, "only these causes, such as auth,rate_limit", "WORD", some_of(Cause)),
    Option(
        "--since", _READ_RUNS, "only what was active since: 2h, yesterday, 18:00, a date", "WHEN", {"type": moment_of}
    ),
    Option(
        "--until",
        _READ_RUNS,
        "and before; a day counts to its end",
        "WHEN",
        {"type": partial(moment_of, end_of_day=True)},
    ),
    Option("--prices", _PRICED, "a JSON file that adds or overrides models' prices", "FILE"),
    Option("--on", _ON_HOSTS, "read there, through your ssh, and not here; repeat it for more", "HOST", _REPEATED),
    Option("--via", _ON_HOSTS, "the same through any command, such as 'docker exec -i box'", "COMMAND", _REPEATED),
    Option("--here", _ON_HOSTS, "with --on or --via: read this machine too"),
    Option("--host-timeout", _ON_HOSTS, "how long a host may take to answer (default: 30s)", "S", {"type": seconds_of}),
    Option("--json", "", "print JSON"),
    Option("--no-cache", _LOOK_FOR_RUNS, "neither read nor write the cache"),
    Option("--as-host", _ON_HOSTS, argparse.SUPPRESS),
    Option("--name-calls", _ON_HOSTS, argparse.SUPPRESS),
    Option("--counted-elsewhere", _ON_HOSTS, argparse.SUPPRESS),
    Option("--post-mortems", "check", argparse.SUPPRESS, "WHICH", {"choices": ("trouble", "all")}),
    Option("--clear", "cache", "empty it"),
    Option("--lock", _LOOK_FOR_RUNS, "one more lock that shows the conversation's driver", "PATH"),
    Option(
        "--stalled-after",
        _LOOK_FOR_RUNS,
        "the silence after which a run is stalled (default: 10m)",
        "S",
        {"type": seconds_of},
    ),
    Option("--color", "", "auto, always or never", "WHEN", {"choices": ("auto", "always", "never")}),
    Option("--poll", "screen check follow", "poll instead of watching, as network file systems need"),
    Option("--strict", "check follow", "let every conversation count towards the exit code"),
    Option("--theme", "screen", "dark (the default) or light", "THEME", {"choices": ("dark", "light")}),
    Option("--all", "list", "list finished compactors and titlers too"),
    Option("--attention", "list", "only those that need attention"),
    Option("--sort", "list", f"by {', '.join(COLUMNS)}", "COLUMN", {"choices": tuple(COLUMNS)}),
    Option("--limit", "list", "only the first N rows", "N", {"type": count_of}),
    Option("--notify", "screen", "ring, and notify the desktop, when a run comes to need you"),
    Option("--content", "steps", "with --json or --jsonl: add the text, and the tools' input and output"),
    Option(
        "--fail-on",
        "check",
        f"exit 8 on a warning: any, {', '.join(WarningKind)}",
        "KIND",
        some_of((*WarningKind, "any")),
    ),
    Option("--max-cost", "check", "exit 8 if the total cost is over this, or cannot be told", "USD", {"type": usd_of}),
    Option("--timeout", "follow", "give up after this long, with exit code 7", "S", {"type": seconds_of}),
    Option("--allow-unpriced", "check", "with --max-cost: let calls that have no price pass"),
    Option("--tools", "errors", "also list the tool calls that failed"),
    Option("--jsonl", "steps", "print one flat JSON row a step"),
    Option("--csv", "steps", "print the same rows as CSV, for a spreadsheet"),
    Option("--junit", "check", "also write a JUnit report, with a test case a conversation", "FILE"),
    Option("--github", "check", "also print GitHub's annotations, and add to the step's summary"),
    Option("--wait", "check", "first wait until nothing is running"),
    Option("--timeout", "check", "with --wait: give up after this long, with exit code 7", "S", {"type": seconds_of}),
    Option("--fail-fast", "check", "with --wait: return at the first trouble or stall, or once --max-cost is passed"),
    Option("--step", "show", "one step in full", "N"),
    Option("--transcript", "show", "add the whole conversation, uncut"),
    Option("--no-redact", _LOOK_FOR_RUNS, "keep the secrets that would be replaced"),
    Option("--format", "export", "html (the default) or otlp", "FORMAT", {"choices": ("html", "otlp")}),
    Option("-o --output", "export changes", "write to this file, not to standard output", "FILE"),
    Option("--endpoint", "export", "with --format otlp: send the traces there", "URL"),
    Option("--content", "export", "with --format otlp: add the prompts and the outputs"),
    Option("--step", "screen", "open at this step", "N"),
    Option("--file", "changes", "only the edits of this file or folder, run by run", "PATH"),
    Option("--commands", "changes", "also list the shell commands"),
    Option("--patch", "changes", "print the diffs"),
    Option("--regex", "search", "the pattern is a Python regular expression"),
    Option("-i --ignore-case", "search", "ignore case even if the pattern has a capital"),
    Option("-l --files-with-matches", "search", "print only each conversation's id, path and name"),
    Option("--by", "summary", f"group the totals by {', '.join(GROUPINGS)}", "WHAT", {"choices": tuple(GROUPINGS)}),
    Option("--all", "follow", "replay from the first step, not the newest"),
    Option("--forever", "follow", "keep watching when nothing runs"),
    Option("--verdicts", "follow", "print only a line for each change of verdict"),
    Option("--changes-only", "follow", "the same, but leave out how things stood at the start"),
    Option(
        "--completion",
        "screen",
        "print the script that sets up completion in bash, zsh or fish",
        "SHELL",
        {"choices": ("bash", "zsh", "fish"), "action": _PrintCompletion},
    ),
)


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
    options.filter = _filter_of(options, Period(**bounds))
    options.wants_reports = name == "check" and (options.junit is not None or options.github)
    only_verdicts = name == "check" and options.max_cost is None and not (options.wants_reports or options.json)
    shows_no_cost = only_verdicts or (name == "follow" and not options.json)
    options.is_priced = (name or "screen") in _PRICED.split() and not shows_no_cost
    if name == "follow" and options.changes_only:
        options.verdicts = True
    if name == "steps" and options.content and not (options.json or options.jsonl):
        parser.error("--content goes with --json or --jsonl")
    if name == "steps" and options.csv and (options.json or options.jsonl):
        parser.error("give only one of --csv, --json and --jsonl")
    if name == "search":
        options.pattern = options.paths.pop(0) if options.paths else parser.error("give a PATTERN to search for")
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
        parser.description = f"Prints {command.prints}.\n\n{_PATHS}"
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
