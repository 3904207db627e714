import json
from pathlib import Path

import pytest

from tests.support.clock import LaterClock


@pytest.fixture
def later(program):
    """Run a command at a time when everything on disk is old enough to be cached."""
    clock = LaterClock()
    return lambda *arguments, **options: program(*arguments, clock=clock, **options)


@pytest.fixture
def cache_path(program):
    return Path(json.loads(program("cache", "--json").stdout)["path"])
