import time

import pytest
from msgspec.structs import replace

from inspector.queries import history
from tests.conftest import driver, drivers, own_home  # noqa: F401 - pytest finds fixtures by name
from tests.support.clock import StoppedClock
from tests.support.litany import Workspace
from tests.support.screen import Operator, app_for, quick_switches  # noqa: F401

THEN = 1_790_000_000


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "shop")
    workspace.then = THEN
    return workspace


@pytest.fixture
def time_zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def looks_right(snap_compare, workspace, monkeypatch, time_zone):
    """Compares the screen on `workspace` after some keys, as of a fixed time and as if it lay in a fixed place."""
    row_of, real = history.row_of, str(workspace.path.resolve())

    def moved(run, *rest):
        def move(words):
            return tuple(word.replace(real, "/srv/shop") for word in words)

        commands, (project,) = run.facts.commands, move([run.project])
        facts = replace(run.facts, commands=commands._replace(resume=move(commands.resume), tell=move(commands.tell)))
        return row_of(replace(run, project=project, digest=replace(run.digest, facts=facts)), *rest)

    monkeypatch.setattr(history, "row_of", moved)
    monkeypatch.delenv("NO_COLOR", raising=False)

    def compare(*keys, size=(120, 32), light=False, path=workspace, on_list=False):
        async def operate(pilot):
            await (operator := Operator(pilot)).settles()
            await operator.presses(*(["enter"] if operator.is_on_list and not on_list else []), *keys)

        app = app_for(path, "/srv/shop", light, clock=StoppedClock(THEN + 3))
        return snap_compare(app, terminal_size=size, run_before=operate)

    return compare
