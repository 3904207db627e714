import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.driver import Driver
from tests.support.litany import Workspace
from tests.support.program import Program
from tests.support.reading import Watch

_ANY_MACHINE = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=40, **_ANY_MACHINE)
settings.register_profile("long", derandomize=False, max_examples=3000, **_ANY_MACHINE)
settings.load_profile(os.environ.get("FUZZ", "quick"))
# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(100_000)  # Collecting at the usual rate takes a quarter of the time of the screen's tests.


def pytest_xdist_auto_num_workers():
    """Use two workers for each core, since many tests mostly wait for another process."""
    return 2 * os.cpu_count()


def pytest_collection_finish():
    gc.freeze()  # What has been imported stays, so no collection need look at it.


def pytest_sessionfinish():
    gc.freeze()  # pytest would otherwise spend seconds collecting as it exits.


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """What a test calls in this process has a home and a cache of its own, as the `program` fixture has."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.delenv("YOG_INSPECT_NO_CACHE", raising=False)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "ws")


@pytest.fixture
def drivers():
    started = []

    def start(*wrapper):
        started.append(Driver(*wrapper))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture
def driver(drivers):
    return drivers()


@pytest.fixture
def program(tmp_path_factory):
    yield (program := Program(tmp_path_factory.mktemp("program")))
    for process in program.started:
        with process:
            process.kill()


@pytest.fixture
def watch():
    started = []

    def start(*paths, **options):
        started.append(Watch(*paths, **options))
        return started[-1]

    yield start
    for each in started:
        each.reader.stop()
    assert not any(each.crashes for each in started)
