"""The manual says what the product does."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import inspector
from inspector.cli import command_table
from inspector.model.vocabulary import EXIT_BUG, EXIT_CODES, EXIT_GATE, EXIT_USAGE
from inspector.tui.keys import ALL_KEYS
from tests.support import claude, recordings
from tests.support.litany import answer, failure
from tests.support.program import COMMAND

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text() for path in (*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")))}
COMMANDS, SCREEN, JUDGING, JSON, SHARING = (
    PAGES[ROOT / f"docs/{name}.md"] for name in ("commands", "screen", "judging", "json", "sharing")
)
_AS_RECORDED = (
    "error",
    "skipped_records",
    "skipped_kinds",
    "logs",
    "settings",
    "framing",
    "verdicts",
    "counts_by_source",
    "tool_counts",
)


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", COMMANDS + JSON, re.DOTALL)


@pytest.fixture
def run(workspace, program):
    workspace.agent("FixCheckout").ran().step(failure(529) + answer())
    shutil.copy(recordings.STREAMS["claude-stream"], workspace.path.parent / "capture.jsonl")
    env = program.env | {"PATH": f"{COMMAND.parent}:{program.env['PATH']}"}

    def run(*words):
        return subprocess.run(words, cwd=workspace.path.parent, env=env, capture_output=True, text=True, check=True)

    return run


@pytest.mark.parametrize("line", "".join(examples("sh")).splitlines())
def test_a_shell_example_runs(run, line):
    if "jq" not in line:
        assert run("sh", "-c", line).stdout
    elif shutil.which("jq", path="/bin:/usr/bin"):
        assert run("sh", "-c", line).stdout == "FixCheckout\t2\t2\tcomplete\n"
    else:
        pytest.skip("jq is not installed")


def test_the_python_example_runs(run):
    (example,) = examples("python")
    printed = run(sys.executable, "-c", example).stdout
    assert printed.startswith("FixCheckout finished Finished")
    assert printed.endswith("  2 complete 2 None\n")


def test_the_options_are_those_of_help(program):
    helped = "".join(program(*command, "--help").stdout for command in ((), *zip(command_table.COMMANDS)))
    prose = re.sub(r"```console.*?```", "", COMMANDS, flags=re.DOTALL)
    assert set(re.findall(r"(?<=[ `])--[a-z][a-z-]+", prose)) == set(re.findall(r"(?<= )--[a-z-]+", helped))


def keys_in(value):
    if isinstance(value, list):
        return set().union(*map(keys_in, value))
    if not isinstance(value, dict):
        return set()
    return set(value).union(*(keys_in(inner) for key, inner in value.items() if key not in _AS_RECORDED))


def test_the_manual_has_every_json_key_and_no_other(run, program, workspace):
    cases = recordings.ROOT.with_name("cases")
    paths = [workspace, *(cases / name for name in ("codex-asks-user", "codex-rate-limit", "pi-successful-loop"))]
    paths += (cases / "claude-session-edits", cases / "codex-rollout-edits")
    limit = {"type": "rate_limit_event", "rate_limit_info": {"rateLimitType": "five_hour", "utilization": 0.5}}
    with open(capture := workspace.path.parent / "capture.jsonl", "a") as file:
        file.write(json.dumps(limit) + "\n")
    paths.append(capture)
    commands = [(command, *paths) for command in ("list", "steps", "check", "errors", "changes")]
    commands += [("changes", *paths, "--commands"), ("errors", *paths, "--tools")]
    commands += [("show", *paths, "--transcript"), ("show", workspace, "--step", "1"), ("search", "e", workspace)]
    commands += [("summary", *paths, "--by", "day"), ("steps", workspace, "--jsonl"), ("follow", workspace, "--all")]
    commands += [("summary", *paths, "--by", "block", "--trend", "--since", "2026-01"), ("errors", *paths, "--group")]
    claude.write_session(program.home / ".claude", claude.prompt(), claude.reply())
    commands += [("compare", *paths[4:6]), ("summary",), ("keep", capture)]
    commands += [
        ("formats", cases),
        ("formats",),
        ("cache",),
        ("status",),
        ("list", workspace, "--via", f"env PATH={COMMAND.parent}"),
    ]
    lines = [line for command in commands for line in program(*command, "--json").stdout.splitlines()]
    printed = keys_in([json.loads(line) for line in lines])
    rows = re.findall(r"^\|[^|]*(\|.*)\|$", JSON.partition("## Python")[0], re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", "".join(rows))) - printed == set()
    assert printed - set(re.findall(r"`(\w+)`", JSON + SHARING)) == set()


def test_every_exit_code_is_listed():
    table = COMMANDS.partition("## Exit codes")[2].partition("\n## ")[0]
    signals = {128 + each for each in (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGTERM)}
    listed = {int(code) for code in re.findall(r"^\| (\d+) \|", table, re.MULTILINE)}
    assert listed == {*EXIT_CODES.values(), EXIT_USAGE, EXIT_GATE, EXIT_BUG, *signals}


def test_the_keys_are_those_of_the_help_page():
    listed = re.findall(r"^\| `(.*?)` \| (.*) \|$", SCREEN.partition("## Keys")[2], re.MULTILINE)
    assert listed == [(key.shown, key.does) for key in ALL_KEYS]


@pytest.mark.parametrize("name", ["Framing", "Ending", "StopReason", "State", "Verdict", "Cause", "WarningKind"])
def test_every_word_is_explained(name):
    assert [word for word in getattr(inspector, name) if f"`{word}`" not in JUDGING] == []


def test_links_lead_somewhere():
    links = [path.parent / link for path, text in PAGES.items() for link in re.findall(r"\]\(([^)#]+)", text)]
    assert links
    assert [link for link in links if not link.exists()] == []
