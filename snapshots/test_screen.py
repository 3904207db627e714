import pytest

from tests.history import past
from tests.support import claude
from tests.support.litany import START, answer, asking, failure, say, unfinished

THOUGHT = say("A missing cent smells like integer division.", kind="thinking", index=1)
PLAN = "The failing test rounds each share down, so the last cent is lost when"


@pytest.fixture
def agent(workspace):
    agent = workspace.agent("FixCheckout")
    return agent.ran("pytest -x", "1 failed, 3 passed\n", 1, "First I'll reproduce it.").ran("cat shop/money.py")


@pytest.fixture
def family(workspace, agent):
    agent.ran("pytest", "4 passed\n").step(
        failure(529) + answer("Fixed. `split` now hands out the **leftover cents**.")
    )
    workspace.agent("ReadDocs", answer("The first payers get them."), parent=agent).mark("returned")
    workspace.agent("RunTests", parent=agent).ran("pytest tests/slow").step(failure(401, "Invalid API key"))
    workspace.agent("Compactor", answer(), parent=agent).role("compactor")
    workspace.then -= 60
    workspace.agent("MigrateDb", unfinished("I will add the column as nullable first, and then"))
    workspace.agent("TidyImports", answer("Imports are sorted in 9 files."))


def test_a_live_run(looks_right, agent, driver):
    driver.lock(agent.lock).open(agent.step(unfinished(PLAN).replace(START, START + THOUGHT)))
    assert looks_right()


def test_a_retry(looks_right, agent, driver):
    attempts = failure(529) + failure(429, "Rate limit exceeded", retry_after_seconds=20)
    driver.lock(agent.lock).open(agent.step(attempts))
    assert looks_right("2")


def test_a_failure(looks_right, agent):
    agent.step(failure(400, "prompt is too long: 240312 tokens > 200000 maximum"))
    assert looks_right()


def test_a_kill(looks_right, agent):
    agent.step(unfinished(PLAN))
    assert looks_right()


def test_an_output_limit(looks_right, agent):
    agent.step(answer(PLAN, "length"))
    assert looks_right()


def test_an_empty_workspace(looks_right):
    assert looks_right(size=(80, 24))


def test_80_by_24(looks_right, family):
    assert looks_right(size=(80, 24))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["small", "large"])
def test_the_list(looks_right, workspace, family, size):
    workspace.agent("DropTables", asking("psql -c 'drop table carts'")).hold("needs approval")
    looper = workspace.agent("FixFlakyTest")
    for _ in range(6):
        looper.ran("pytest tests/test_cart.py", "1 failed", 1)
    looper.step(answer("It should pass now."))
    assert looks_right(size=size, on_list=True)


def test_the_light_theme(looks_right, family):
    assert looks_right(light=True)


VIEWS = {
    "tools": "k3",
    "request": "k4",
    "evidence": "v",
    "errors": "e",
    "summary": "s",
    "transcript": "KKtz",
    "search": (*"/money", "enter"),
    "help": "?",
}


@pytest.mark.parametrize("view", VIEWS)
def test_view(looks_right, family, view):
    assert looks_right(*VIEWS[view])


@pytest.mark.parametrize(("page", "key"), [("timeline", "T"), ("changes", "C")])
def test_a_session(looks_right, tmp_path, page, key):
    edit = {
        "file_path": "/work/shop/money.py",
        "old_string": "share = total // ways",
        "new_string": "share, left = divmod(total, ways)",
    }
    busy = claude.row(
        "system", at=22, subtype="api_error", error={"status": 529, "message": "Overloaded"}, retryInMs=8000
    )
    rows = (
        *(
            claude.prompt("Fix the split"),
            claude.calling(given={"command": "pytest -x"}, at=6),
            claude.result(at=18, failed=True),
        ),
        *(
            busy,
            claude.calling("Edit", edit, key="msg_2", at=41),
            claude.result(at=42),
            claude.reply(key="msg_3", at=50),
        ),
        *(
            claude.prompt("Now the docs", at=4000),
            claude.calling("Write", {"file_path": "/work/NEWS", "content": "Fixed.\n"}, key="msg_4", at=4009),
        ),
    )
    assert looks_right(key, path=claude.write_session(tmp_path / "claude", *rows), size=(100, 24))


@pytest.mark.parametrize(
    ("keys", "size"), [("Hj", (80, 24)), ("HwW", (140, 40)), ("MjM", (80, 24))], ids=["small", "large", "compared"]
)
def test_the_history(looks_right, tmp_path, keys, size):
    for day in (0.01, 3, 9):
        past.session(tmp_path, f"search{day}", day, "search", tools=["ls", ("make", f"Error: port {day} is in use")])
    assert looks_right(*keys, path=past.two_weeks(tmp_path), size=size, on_list=True)
