import pytest

from inspector import __version__
from tests.support.litany import Workspace, answer, failure


@pytest.fixture
def run(program):
    """Run a command line in a folder whose workspaces are called `ws`, `list`, `sumary` and `-x`."""
    for name in ("ws", "list", "sumary", "-x"):
        Workspace(program.home / name).agent(f"In{name}", answer()).step(failure())
    Workspace(program.home / "named").agent("steps", answer())
    return lambda line: program(*line.split())


@pytest.mark.parametrize(
    ("unusual", "usual"),
    [
        ("--by model summary ws", "summary ws --by model"),
        ("--by=model summary ws", "summary ws --by model"),
        ("--step 1 show ws", "show ws --step 1"),
        ("--timeout 0 --wait check ws", "check ws"),
        ("--json --source litany list ws", "list ws --json"),
        ("-c steps list named", "list named"),
        ("-csteps list named", "list named"),
        ("list ws --all named", "list ws named"),
        ("list list", "list ./list"),
        ("list ws -- -x", "list ws ./-x"),
        ("./list", "steps list"),
        ("-- list", "steps list"),
        ("ws list", "steps ws list"),
        ("sumary", "steps sumary"),
    ],
)
def test_arguments_may_come_in_any_order(run, unusual, usual):
    done = run(unusual)
    assert (done.stdout, done.stderr) == (run(usual).stdout, "")
    assert done.stdout


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("summry ws --by model", "summry: no such command, file or folder. Did you mean `summary`?"),
        ("--json chekc", "Did you mean `check`?"),
        ("./chekc", "./chekc: no such file or folder"),
        ("nowhere", "nowhere: no such file or folder"),
        ("list ws --by model", "unrecognized arguments: --by"),
        ("summary ws --by day --by model", "--by takes one value, and was given two"),
        ("summary ws --by", "yog-inspect summary: error: argument --by: expected one argument"),
        ("list ws --js", "unrecognized arguments: --js"),
        ("list ws --since soon", "'soon' is not an age, a date or a time"),
        ("list ws --stalled-after long", "'long' is not a length of time"),
        ("list ws --source pi,nobody", "'nobody' is not one of"),
        ("list ws --demo", "--demo stands in for PATH"),
        ("check ws --timeout 3", "go with --wait"),
        ("check ws --fail-fast", "go with --wait"),
        ("list ws --\x1b[2J", "--\\x1b[2J"),
    ],
)
def test_bad_usage_exits_2_and_says_why(run, line, complaint):
    done = run(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_version(program):
    assert program("--version").stdout == program("list", "--version").stdout == f"yog-inspect {__version__}\n"
