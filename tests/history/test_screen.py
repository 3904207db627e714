"""The history screen, and two runs side by side."""

import pytest

from tests.history.past import session, two_weeks
from tests.support.screen import operate, quick_switches  # noqa: F401


@pytest.fixture
def runs(tmp_path):
    session(tmp_path, "broken", 3, "search", tools=["ls", ("make", "Error: port 80 is in use")])
    return two_weeks(tmp_path)


def test_enter_opens_the_runs_behind_a_bar_and_escape_comes_back(runs):
    async def script(operator):
        await operator.presses("H", "w", "w", "W")
        assert "Cost by month and model" in operator.text and "█ opus-4-5" in operator.text
        await operator.presses("w", "enter")
        assert "Task bill00" in operator.text and "Task shop02" not in operator.text
        await operator.presses("s")
        assert "Summary of 2026-09-2" in operator.text
        await operator.presses("escape", "escape")
        assert "Cost by day and model" in operator.text

    operate(runs, script, (80, 24), on_list=True)


def test_it_follows_the_filter_and_opens_an_example(runs):
    async def script(operator):
        operator.types("F", *"search", "enter")
        await operator.settles()
        await operator.presses("H")
        assert "█ search" in operator.text and "billing" not in operator.text
        await operator.presses("tab", "enter")
        assert operator.at[1] == 2
        await operator.sees("port 80 is in use")

    operate(runs, script, on_list=True)


def test_a_marked_run_is_compared_with_another(runs):
    async def script(operator):
        await operator.presses("M", "j")
        assert "[A] " in operator.text
        await operator.presses("M")
        await operator.sees("They made the same tool calls.")
        await operator.presses("escape")
        assert "[A] " not in operator.text and operator.is_on_list

    operate(runs, script, on_list=True)


@pytest.mark.parametrize("size", [(20, 5), (40, 12), (200, 60)])
def test_any_size_and_an_empty_history_are_drawn(workspace, runs, size):
    async def script(operator):
        await operator.presses("H", "left", "G", "w")
        assert "Cost" in operator.text
        await operator.presses("tab", "enter")

    for path in (workspace, runs):
        operate(path, script, size, on_list=True)
