"""The tables of commands and options.

To add a command, write a function like `summary.run` in a module of `commands`, and name it in `COMMANDS`.
"""

import argparse
from collections.abc import Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

from inspector.cli.option_values import SomeOf, count_of, moment_of, seconds_of, some_of, usd_of
from inspector.discovery.plugins import all_formats
from inspector.model.vocabulary import Cause, Verdict
from inspector.model.warning import WarningKind
from inspector.present.conversation_table import COLUMNS
from inspector.queries.counting.groupings import GROUPINGS


class _PrintCompletion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: object, shell: object, flag: object = None) -> None:
        print(resolve_name("inspector.cli.completion:script")(shell))
        parser.exit()


class Command(NamedTuple):
    function: str  # It is written as `module:name`, and imported only when the command runs.
    prints: str
    examples: str  # Semicolons separate them.
    verb: str = "Prints"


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
    "errors": Command("errors:run", "every error in the tree, recovered ones too", "ws --tools; --group --since week"),
    "show": Command("show:run", "a post-mortem in Markdown, for a bug report", "ws -c Fix; ws -c Fix --step 3"),
    "summary": Command(
        "summary:run",
        "totals: verdicts, retries, errors, tokens, cost, time",
        "--by project,model; --trend",
    ),
    "compare": Command(
        "compare:run", "two runs side by side, and where they part", "2e01550d 9c41d7aa; a.jsonl b.jsonl"
    ),
    "changes": Command("changes:run", "the files that the tools wrote, and the diffs", "ws; ws -c Fix --patch"),
    "search": Command(
        "search:run", "the lines that match a pattern, in any conversation", "ECONNRESET; --regex 'fail(ed|ure)' ws"
    ),
    "export": Command(
        "export:run", "a page to share, or OpenTelemetry traces", "ws --format html -o run.html; ws --format otlp"
    ),
    "formats": Command("formats:run", "each format, where it was looked for, and what was found", "--json; ~/runs"),
    "follow": Command("watching:follow", "append-only live output, until nothing runs", "ws; --verdicts --forever"),
    "attach": Command("attach:run", "the tmux pane of a live agent", "-c Fix; .", "Goes to"),
    "status": Command("status:run", "one line for a bar: who needs you, and today's cost", "--json; --claude-code"),
    "mcp": Command("mcp:run", "these answers, to an agent, on standard input and output", "~/jobs; .", "Serves"),
    "keep": Command(
        "keep:run", "packed copies of runs, which outlast a harness's clean-up", "--source claude", "Makes"
    ),
    "cache": Command("cache:run", "where the cache is, and its size", "--json; --clear"),
}
_READ_RUNS = "screen list steps check errors show summary changes search export follow attach keep"
_LOOK_FOR_RUNS = f"{_READ_RUNS} formats"
_ALL_THAT_READ = f"{_LOOK_FOR_RUNS} status mcp compare"
_SOURCES = [each.name for each in all_formats()]
_ON_HOSTS = "screen list steps check errors summary search compare"
_REPEATED = {"action": "append"}
PRICED = "screen list steps check show summary follow export status mcp compare"
OPTIONS = (
    Option("--demo", f"{_LOOK_FOR_RUNS.replace(' keep', '')} compare", "inspect a scripted run in a temporary folder"),
    Option(
        "-c --conversation",
        f"{_LOOK_FOR_RUNS} compare",
        "only this one and its descendants; a prefix will do",
        "ID_OR_NAME",
        _REPEATED,
    ),
    Option("--source", _ALL_THAT_READ, f"only {', '.join(_SOURCES)}", "NAME", some_of(_SOURCES)),
    Option(
        "--project",
        f"{_READ_RUNS} status",
        "only projects whose path has this text, or that are in this folder",
        "TEXT",
        _REPEATED,
    ),
    Option("--model", _READ_RUNS, "only models whose name has this text", "TEXT", _REPEATED),
    Option("--branch", _READ_RUNS, "only runs that began on this git branch", "NAME", _REPEATED),
    Option("--verdict", _READ_RUNS, f"only {', '.join(Verdict)}", "WORD", some_of(Verdict)),
    Option("--cause", _READ_RUNS, "only these causes, such as auth,rate_limit", "WORD", some_of(Cause)),
    Option(
        "--since",
        _READ_RUNS,
        "only what was active since: 2h, yesterday, 18:00, monday, week, month, 2026-12 or a date",
        "WHEN",
        {"type": moment_of},
    ),
    Option(
        "--until",
        _READ_RUNS,
        "and before; a day, week or month counts to its end",
        "WHEN",
        {"type": partial(moment_of, at_end=True)},
    ),
    Option("--prices", PRICED, "a JSON file that adds or overrides models' prices", "FILE"),
    Option("--on", _ON_HOSTS, "read there, through your ssh, and not here; repeat it for more", "HOST", _REPEATED),
    Option("--via", _ON_HOSTS, "the same through any command, such as 'docker exec -i box'", "COMMAND", _REPEATED),
    Option("--here", _ON_HOSTS, "with --on or --via: read this machine too"),
    Option("--host-timeout", _ON_HOSTS, "how long a host may take to answer (default: 30s)", "S", {"type": seconds_of}),
    Option("--json", "", "print JSON"),
    Option("--no-cache", _ALL_THAT_READ, "neither read nor write the cache"),
    Option("--as-host", _ON_HOSTS, argparse.SUPPRESS),
    Option("--name-calls", _ON_HOSTS, argparse.SUPPRESS),
    Option("--counted-elsewhere", _ON_HOSTS, argparse.SUPPRESS),
    Option("--post-mortems", "check", argparse.SUPPRESS, "WHICH", {"choices": ("trouble", "all")}),
    Option("--clear", "cache", "empty it"),
    Option("--lock", _LOOK_FOR_RUNS, "one more lock that shows the conversation's driver", "PATH"),
    Option(
        "--stalled-after",
        _ALL_THAT_READ,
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
    Option("--notify", "screen", "ring, and tell tmux and the desktop, when a run comes to need you"),
    Option("--exec", "screen follow", "run this when a run comes to need you; the row is its input", "COMMAND"),
    Option("--claude-code", "status", "serve Claude Code's status line, from the JSON on standard input"),
    Option("--limit", "search", "stop after N matches", "N", {"type": count_of}),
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
    Option("--group", "errors", "fold errors and failed tools that recur, the commonest first"),
    Option(
        "--limit", "errors", "with --group: only the first N (default: 10, or all in JSON)", "N", {"type": count_of}
    ),
    Option("--jsonl", "steps", "print one flat JSON row a step"),
    Option("--csv", "steps", "print the same rows as CSV, for a spreadsheet"),
    Option("--junit", "check", "also write a JUnit report, with a test case a conversation", "FILE"),
    Option("--github", "check", "also print GitHub's annotations, and add to the step's summary"),
    Option("--wait", "check", "first wait until nothing is running"),
    Option("--timeout", "check", "with --wait: give up after this long, with exit code 7", "S", {"type": seconds_of}),
    Option("--fail-fast", "check", "with --wait: return at the first trouble or stall, or once --max-cost is passed"),
    Option("--step", "show", "one step in full", "N"),
    Option("--transcript", "show", "add the whole conversation, uncut"),
    Option("--no-redact", _ALL_THAT_READ, "keep the secrets that would be replaced"),
    Option("--format", "export", "html (the default), otlp or atif", "FORMAT", {"choices": ("html", "otlp", "atif")}),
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
    Option(
        "--by",
        "summary",
        f"group the totals by one or two of {', '.join(GROUPINGS)}",
        "WHAT",
        {"type": SomeOf(GROUPINGS)},
    ),
    Option("--trend", "summary", "set the period (default: 7d) beside the one before, and say what moved the bill"),
    Option("--csv", "summary", "print a row of CSV for each group"),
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
