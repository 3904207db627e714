"""`errors --group`."""

import shlex

import pytest

import inspector
from inspector.queries.recurring import pattern_of
from tests.history.past import session
from tests.support.litany import answer, failure
from tests.support.program import COMMAND

EDIT = "<tool_use_error>String to replace not found in file.\nString: {}</tool_use_error>"


@pytest.mark.parametrize(
    "template",
    [
        "Timed out after {0}ms",
        "cannot open /tmp/build-{1}/out.o",
        "request req_01{1} failed",
        "no row 0f8fad5b-d9cb-469f-a165-70867728{0}",
        "at 2026-12-01T10:{0}Z: port {0} is in use",
    ],
)
def test_numbers_ids_and_temporary_paths_are_ignored(template):
    assert pattern_of(template.format(1234, "aB3x")) == pattern_of(template.format(9870, "Zq9k"))


@pytest.mark.parametrize(
    ("one", "other"),
    [("HTTP 404", "HTTP 500"), ("No module named 'a'", "No module named 'b'"), ("error TS2304", "error TS2322")],
)
def test_different_errors_stay_apart(one, other):
    assert pattern_of(one) != pattern_of(other)


def test_groups_go_by_the_telling_line(root, program):
    missing = [("pytest", f"Exit code 1\nModuleNotFoundError: No module named 'yaml' (line {n})") for n in (3, 41)]
    session(root, "first", 9, "shop", tools=[*missing, ("make", "Exit code 1\nmake: *** No rule to make target")])
    session(root, "last", 2, "billing", tools=[missing[0], *(("edit", EDIT.format(text)) for text in "ab")])
    groups = program.json("errors", "--group")["groups"]
    assert [(each["count"], each["conversations"]) for each in groups] == [(3, 2), (2, 1), (1, 1)]
    top = groups[0]
    assert (top["projects"], top["first_at"][:10], top["last_at"][:10]) == (
        ["/srv/shop", "/srv/billing"],
        "2026-09-12",
        "2026-09-19",
    )
    assert [each.count for each in inspector.error_groups(root)] == [3, 2, 1]
    assert program.json("errors", root, "--group", "--via", f"env PATH={COMMAND.parent}")["groups"][0]["count"] == 3


def test_the_printed_command_opens_an_example(workspace, program):
    for name in "AB":
        workspace.agent(name).ran().step(failure(529, "Overloaded") + answer())
    _, row, command = program("errors", workspace, "--group").stdout.splitlines()
    assert row.split()[:2] == ["2", "2"]
    assert "Overloaded" in program(*shlex.split(command)[2:]).stdout
