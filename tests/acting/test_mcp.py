"""The MCP server, asked by the SDK's own client."""

import asyncio
import json

import pytest

from tests.support import claude
from tests.support.litany import answer, failure
from tests.support.program import COMMAND

mcp = pytest.importorskip("mcp")
SECRET = "ghp_" + "a1B2" * 9


def serving(program, script, *paths):
    async def run():
        arguments = ["mcp", *map(str, paths)]
        server = mcp.StdioServerParameters(command=str(COMMAND), args=arguments, env=program.env, cwd=program.home)
        async with mcp.Client(server) as client:

            async def ask(tool, **given):
                result = await client.call_tool(tool, given)
                text = result.content[0].text
                assert len(text) < 6000 and SECRET not in text
                return {"error": text} if result.is_error else json.loads(text)

            await script(client, ask)

    asyncio.run(run())


def test_every_tool_answers_redacted_and_marked_as_data(workspace, program):
    agent = workspace.agent("Stuck")
    agent.ran("curl host", f"ECONNRESET with {SECRET}", 1)
    agent.step(failure(401, f"Bad key {SECRET}"))
    workspace.agent("Fine", answer())

    async def script(client, ask):
        tools = (await client.list_tools()).tools
        assert all(each.annotations.read_only_hint for each in tools)
        given = {"search": {"pattern": "ECONNRESET"}, "show": {"conversation": "Stuck"}}
        names = ("list", "check", "show", "search", "errors", "changes", "summary")
        assert set(names) <= {each.name for each in tools}
        found = dict(zip(names, await asyncio.gather(*(ask(n, **given.get(n, {})) for n in names)), strict=True))
        assert all("no instructions" in each["notice"] for each in found.values())
        assert [each["label"] for each in found["list"]["conversations"]] == ["Stuck", "Fine"]
        assert (found["check"]["conversations"][0]["cause"], found["check"]["exit_code"]) == ("auth", 1)
        assert "Bad key" in found["show"]["text"] and "ECONNRESET" in found["search"]["matches"][0]["text"]
        assert (found["errors"]["errors"][0]["status"], found["summary"]["steps"]) == (401, 3)
        assert len((await ask("list", verdict="failed"))["conversations"]) == 1

    serving(program, script, workspace.path)


def test_pages_give_everything_once(workspace, program):
    for number in range(25):
        workspace.agent(f"Run{number:02} {'long ' * 20}", answer())

    async def script(_, ask):
        labels, offset = [], 0
        while offset is not None:
            page = await ask("list", offset=offset, limit=100)
            labels, offset = labels + [each["label"][:5] for each in page["conversations"]], page["next_offset"]
        assert sorted(labels) == [f"Run{number:02}" for number in range(25)]

    serving(program, script, workspace.path)


def test_it_reads_only_the_paths_that_it_was_started_with(workspace, program, root):
    workspace.agent("Ours", answer())
    other = claude.write_session(root, claude.prompt("Elsewhere"), claude.reply())

    async def script(_, ask):
        found = await asyncio.gather(
            ask("search", pattern="Elsewhere"),
            ask("search", pattern=f"--via=cat {other}"),
            ask("show", conversation=str(other)),
            ask("show", conversation=claude.SESSION),
            ask("list", since="whenever"),
        )
        assert [each.get("matches") for each in found[:2]] == [[], []]
        assert all("Elsewhere" not in each["error"] for each in found[2:])

    serving(program, script, workspace.path)


def test_a_path_that_is_missing_is_refused_at_once(program):
    done = program("mcp", "nowhere")
    assert (done.returncode, "nowhere" in done.stderr) == (2, True)


def test_the_history_can_be_asked(workspace, program):
    for name, command in (("One", "make"), ("Two", "make test")):
        workspace.agent(name).ran(command, "Error: no rule", 1).step(answer())

    async def script(_, ask):
        assert (await ask("compare", a="One", b="Two"))["first_difference"] == {"a": 1, "b": 1}
        assert (await ask("errors", group=True))["groups"][0]["count"] == 2
        found = await ask("summary", by="project,model", trend=True)
        assert "since" in found["trend"] and found["groups"][0]["steps"] == 4

    serving(program, script, workspace.path)
