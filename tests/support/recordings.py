"""Runs of the real harnesses, and the right reading of each."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.reading import backdate

ROOT = Path(__file__).parent.parent / "recordings"
DATABASE, GOOSE = "opencode-sqlite/1.19.5/opencode.db", "goose/1.52.0/401.db"


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return backdate(path)


def like(got, wanted):
    """What we got, less what the recording cannot vouch for."""
    if type(wanted) is dict and type(got) is dict:
        return {key: like(got.get(key, "(absent)"), value) for key, value in wanted.items()}
    if type(wanted) is list and len(wanted) == len(got):
        return list(map(like, got, wanted))
    return pytest.approx(got) if type(got) is float else got


def make_database(script, target):
    with closing(sqlite3.connect(target)) as connection:
        connection.executescript(script.read_text())
        connection.execute("PRAGMA journal_mode = WAL")


def file_of(run):
    """A run's main file."""
    return ROOT / run if (ROOT / run).is_file() else min((ROOT / run).rglob("*.jsonl"), key=str)


def copy(name, to):
    """A copy that tests may change. A database is kept as text, and made from that."""
    target = to / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if name in (DATABASE, GOOSE):
        make_database((ROOT / name).with_suffix(".sql"), target)
    else:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copyfile)(ROOT / name, target)
    return backdate(target)


EXPECTED = rows_of(ROOT / "expected.jsonl")
# One healthy run in each form that is a single growing file.
STREAMS = {
    "litany": next(ROOT.glob("litany/live-3-*/steps/*/001/response.json")),
    "claude-session": file_of("claude-session/2.1.358/retry_success"),
    "claude-session-old": file_of("claude-session/2.1.50/healthy"),
    "claude-stream": file_of("claude-stream/2.1.358/retry_success.jsonl"),
    "claude-stream-whole": file_of("claude-stream/2.1.358/healthy_nopartial.jsonl"),
    "claude-stream-family": file_of("claude-stream/2.1.358/subagent.jsonl"),
    "codex-rollout": file_of("codex-rollout/0.177.3/healthy"),
    "codex-rollout-old": file_of("codex-rollout/0.104.0/retry_success"),
    "codex-exec": file_of("codex-exec/0.177.3/retry_success.jsonl"),
    "opencode-run": file_of("opencode-run/1.19.5/healthy.jsonl"),
    "pi-session": file_of("pi-session/0.7x/retry_success"),
    "pi-json": file_of("pi-json/0.7x/retry_success.jsonl"),
    "objectiveai": file_of("objectiveai/healthy.jsonl"),
    "gemini-session": file_of("gemini-session/0.72.0/healthy"),
    "gemini-stream": file_of("gemini-stream/0.72.0/healthy.jsonl"),
    "copilot-session": file_of("copilot-session/1.0.102/subagent"),
    "copilot-stream": file_of("copilot-stream/1.0.102/retry_success.jsonl"),
    "qwen-session": file_of("qwen-session/0.24.4/retry_success"),
    "qwen-stream": file_of("qwen-stream/0.24.4/subagent.jsonl"),
    "qwen-stream-partial": file_of("qwen-stream/0.24.4/edit.jsonl"),
}
