"""The scenarios. Each begins with one tool call.

A scenario is a generator. It brings the run to a moment at which the run stands still, and yields that moment's name
with a function that gives the right reading of a record.
"""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tests.harnesses import expected
from tests.harnesses.recipes import follow_the_recipes
from tests.harnesses.run import SECONDS_TO_ARRIVE, RunStrayed
from tests.harnesses.script import Answer, FileEdit, HttpError, ToolCall
from tests.harnesses.undo import UNDO


@dataclass(frozen=True)
class Scenario:
    name: str
    replies: list[ToolCall | Answer | HttpError]
    moments: Callable
    only_for: tuple[str, ...] = ()


def until_in_tool(run):
    run.wait_until(run.tool_has_started, "its tool started")
    yield "in the tool", expected.in_tool


def until_exit(run, provider):
    yield from until_in_tool(run)
    run.release_tool()
    run.wait_until(provider.holding.is_set, "it asked for the last reply")
    yield "in the second call", expected.in_second_call
    provider.released.set()
    run.wait_until(run.has_exited, "it ended")


def answered(run, provider):
    yield from until_exit(run, provider)
    if run.process.returncode != 0:
        raise RunStrayed(f"the harness exited with {run.process.returncode} after a whole answer")
    yield "afterwards", partial(expected.finished, attempts=provider.requests - 1)


def unauthorised(run, provider):
    yield from until_exit(run, provider)
    yield "afterwards", partial(expected.failed_auth, attempts=provider.requests - 1)


def killed(run, _provider):
    yield from until_in_tool(run)
    run.kill()
    yield "afterwards", expected.killed_in_tool


def refused(run, provider):
    yield from until_exit(run, provider)
    yield "afterwards", expected.failed_for_good


def killed_later(run, provider):
    run.release_tool()
    run.wait_until(provider.holding.is_set, "it asked for the last reply")
    yield "in the second call", expected.in_second_call
    run.kill()
    yield "afterwards", expected.killed_in_call


def edited(run, provider):
    provider.released.set()
    run.wait_until(run.has_exited, "it ended")
    if (run.work / "notes.txt").read_text() != "new\n":
        raise RunStrayed("the harness did not make the edit")
    yield "afterwards", partial(expected.edited, has_a_tool_for_it=run.name != "mini")


def exported(run, provider):
    yield from answered(run, provider)
    session = re.search(r"ses_\w+", run.stdout.read_text())[0]
    words = ("export", session) if run.name == "opencode1" else ("session", "export", "--standalone", session)
    with run.export.open("wb") as file, run.start(words, stdin=subprocess.DEVNULL, stdout=file) as exporting:
        exporting.wait(SECONDS_TO_ARRIVE)
    yield "as exported", partial(expected.finished, attempts=1)


def undone(run, provider):
    yield from answered(run, provider)
    yield "after the undo", partial(expected.undone, steps=UNDO[run.name](run))


def recipes(run, provider):
    yield from answered(run, provider)
    follow_the_recipes(run, provider)


SPEAK_CHAT = ("mini", "cline", "goose")
SCENARIOS = [
    Scenario("healthy", [ToolCall(), Answer()], answered),
    Scenario("retry", [ToolCall(), HttpError(503, "overloaded_error", "Overloaded"), Answer()], answered),
    Scenario("401", [ToolCall(), HttpError(401, "authentication_error", "The key is not valid")], unauthorised),
    Scenario("kill", [ToolCall(), Answer()], killed),
    Scenario("400", [ToolCall(), HttpError(400, "invalid_request_error", "No such thing")], refused, SPEAK_CHAT),
    Scenario("late-kill", [ToolCall(), Answer()], killed_later, SPEAK_CHAT),
    Scenario("edit", [FileEdit(), Answer()], edited, SPEAK_CHAT),
    Scenario("export", [ToolCall(), Answer()], exported, ("opencode1", "opencode2")),
    Scenario("undo", [ToolCall(), Answer()], undone, tuple(UNDO)),
    Scenario("recipes", [ToolCall(), Answer()], recipes, ("claude",)),
]
