"""The scenarios. Each begins with one tool call, and is read while the tool runs.

A scenario is a generator. It brings the run to a moment at which the run stands still, and yields that moment's name
with a function that gives the right reading of a record.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from tests.harnesses import expected
from tests.harnesses.recipes import follow_the_recipes
from tests.harnesses.run import RunStrayed
from tests.harnesses.script import Answer, HttpError, ToolCall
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


def undone(run, provider):
    yield from answered(run, provider)
    yield "after the undo", partial(expected.undone, steps=UNDO[run.name](run))


def recipes(run, provider):
    yield from answered(run, provider)
    follow_the_recipes(run, provider)


SCENARIOS = [
    Scenario("healthy", [ToolCall(), Answer()], answered),
    Scenario("retry", [ToolCall(), HttpError(503, "overloaded_error", "Overloaded"), Answer()], answered),
    Scenario("401", [ToolCall(), HttpError(401, "authentication_error", "The key is not valid")], unauthorised),
    Scenario("kill", [ToolCall(), Answer()], killed),
    Scenario("undo", [ToolCall(), Answer()], undone, tuple(UNDO)),
    Scenario("recipes", [ToolCall(), Answer()], recipes, ("claude",)),
]
