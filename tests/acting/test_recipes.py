"""Each recipe of the manual, run as it is written."""

import asyncio
import json
import subprocess

import pytest

from tests.support import claude
from tests.support.reading import until
from tests.support.recipes import recipe

pytestmark = pytest.mark.usefixtures("servers")


def test_the_tmux_recipe(tmux, root, tmp_path):
    pane = tmux.agent(root, "Asker")
    (settings := tmp_path / "tmux.conf").write_text(recipe("status-right"))
    tmux("source-file", settings)
    with tmux.client() as terminal:
        terminal.wait_for("1 needs you: Asker · 0 running")
        terminal.press("\x02A")
        terminal.wait_for("I am Asker")
        assert tmux.shown_pane == pane


def test_the_status_line_recipe(root, program):
    path = claude.write_session(root, claude.prompt(), claude.reply(model="claude-sonnet-4-5", output=100_000))
    command, given = json.loads(recipe("statusLine"))["statusLine"]["command"], {"transcript_path": str(path)}
    options = {"env": program.env, "cwd": program.home, "input": json.dumps(given), "text": True}
    assert subprocess.check_output(command, shell=True, **options).startswith("~$1.50 · context")


def test_the_hook_recipe(root, driver, program):
    claude.write_session(root, claude.prompt("Worker"), claude.calling())
    claude.register(root, driver.pid, "busy")
    words = ("sh", "-c", f"exec {recipe('--exec')}")
    program.started.append(
        process := subprocess.Popen(words, env=program.env, cwd=program.home, stdout=subprocess.PIPE)
    )
    assert b"Worker" in process.stdout.readline()
    claude.register(root, driver.pid, "waiting", waitingFor="permission prompt")
    told = program.home / "needs-me.jsonl"
    until(lambda: told.exists() and told.read_text().endswith("\n"))
    assert json.loads(told.read_text())["attention"] == "approval"


def test_the_mcp_recipe(root, program):
    mcp = pytest.importorskip("mcp")
    claude.write_session(root, claude.prompt("Worker"), claude.calling())
    given = json.loads(recipe("mcpServers"))["mcpServers"]["yog-inspect"]

    async def ask():
        async with mcp.Client(mcp.StdioServerParameters(**given, env=program.env, cwd=program.home)) as client:
            return json.loads((await client.call_tool("check", {})).content[0].text)

    assert asyncio.run(ask())["conversations"][0]["cause"] == "in_tool"
