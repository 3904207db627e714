import inspect

import pytest

from tests.support.screen import operate, quick_switches  # noqa: F401 - pytest finds fixtures by name


@pytest.fixture
def operator():
    """Stands in for the operator that `pytest_pyfunc_call` supplies once the app runs."""


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """An `async` test is an operator's script, for the app on the test's `runs` and its module's `OPENING`."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    options = getattr(pyfuncitem.module, "OPENING", {})
    operate(arguments["runs"], lambda operator: test(**arguments | {"operator": operator}), **options)
    return True
