"""The one filter, which every command that reads many runs takes."""

import json

import pytest

from tests.support import claude, recordings

EDIT = {"file_path": "/work/a.py", "old_string": "a", "new_string": "b"}
FILTERS = (
    *("--project billing", "--model opus", "--branch fix", "--verdict failed", "--cause rate_limit"),
    *("--since 2026-09-22", "--since 2026-09-22 --until 2026-09-22"),
)
ROWS_OF = {
    "list": lambda document: [each["id"] for each in document["conversations"]],
    "steps": lambda document: [each["id"] for each in document["conversations"]],
    "check": lambda document: [each["id"] for each in document["conversations"]],
    "summary --by conversation": lambda document: [each["key"] for each in document["groups"]],
    "errors": lambda document: [each["conversation"] for each in document["errors"]],
    "changes": lambda document: [each["conversation"] for each in document["changes"]],
    "search quince": lambda document: [each["conversation"] for each in document["matches"]],
}


@pytest.fixture
def runs(tmp_path):
    for name, model, branch, at in (
        ("billing", "claude-opus-4-6", "fix", 86_400),
        ("shop", "claude-haiku-4-5", "main", 0),
    ):
        own = {"sessionId": name, "cwd": f"/srv/{name}", "gitBranch": branch, "at": at}
        refusal = claude.row("system", subtype="api_error", error={"status": 429, "message": "Slow down"}, **own)
        rows = [claude.prompt("Mind the quince", **own), claude.calling("Edit", EDIT, key=name, model=model, **own)]
        rows += [claude.result(**own), refusal]
        said = claude.reply({"type": "text", "text": "API Error: 429 No"}, model="<synthetic>", key=f"{name}2", **own)
        rows.append(said | {"isApiErrorMessage": True} if at else claude.reply(model=model, key="last", **own))
        claude.write_session(tmp_path, *rows, name=name)
    recordings.copy("codex-exec/0.177.3/retry_success.jsonl", tmp_path / "other")
    return tmp_path


@pytest.mark.parametrize("command", ROWS_OF)
def test_every_command_takes_every_filter(runs, program, command):
    def found(*words):
        return set(ROWS_OF[command](program.json(*command.split(), runs, "--source", "claude", *words)))

    assert found() == {"billing", "shop"}
    assert {each: found(*each.split()) for each in FILTERS} == {each: {"billing"} for each in FILTERS}


@pytest.mark.parametrize("command", ["errors", "changes", "search quince"])
def test_every_row_has_its_time_project_and_conversation(runs, program, command):
    document = program.json(*command.split(), runs, "--project", "billing")
    (rows,) = (each for each in document.values() if type(each) is list and each and "conversation" in each[0])
    assert {(row["at"][:10], row["project"], row["conversation"]) for row in rows} == {
        ("2026-09-22", "/srv/billing", "billing")
    }


def test_a_lists_row_has_its_models_and_branch(runs, program):
    (row,) = json.loads(program("list", runs, "--json", "--branch", "fix").stdout)["conversations"]
    assert (row["models"], row["branch"]) == (["claude-opus-4-6"], "fix")
