import pytest

from tests.history import past


@pytest.fixture
def root(program):
    """Claude Code's default place."""
    return program.home / ".claude"


@pytest.fixture
def summary(program):
    return lambda *words, **options: program.json("summary", *words, clock=past.CLOCK, **options)
