"""How each harness is made to take a second turn and then undo it, with no screen.

Each function is given the finished run, and returns a letter for each step that should then be there: `u` if it is
undone. Gemini CLI can rewind only on its screen, and Copilot CLI deletes what it undoes.
"""

import json
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from urllib.request import ProxyHandler, Request, build_opener

from tests.harnesses.run import SECONDS_TO_ARRIVE, RunStrayed
from tests.harnesses.script import PROMPT

AGAIN = "Say that again"
PI_EXTENSION = """
export default (pi) => pi.registerCommand("back", {
  handler: async (_, context) => {
    const prompts = context.sessionManager.getEntries().filter((each) => each.message?.role === "user");
    await context.navigateTree(prompts.at(-1).id, { label: "kept" });
  },
});
"""


def records(run, pattern):
    (path,) = run.home.glob(pattern)
    return [json.loads(line) for line in path.read_text().splitlines()]


def saying(run, words):
    return [words if each == PROMPT else each for each in run.setup.arguments]


@contextmanager
def serving(run, *arguments):
    with run.start(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            run.end(process)


def call(server, method, **params):
    """Make a JSON-RPC call on a server's standard input and output."""
    print(
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=server.stdin, flush=True
    )
    answer = next((each for each in map(json.loads, server.stdout) if each.get("id") == method), {"error": "no answer"})
    if "error" in answer:
        raise RunStrayed(f"{method} failed: {answer['error']}")


def claude(run):
    last = [each for each in records(run, ".claude/projects/*/*.jsonl") if each["type"] == "assistant"][-1]
    run.again(*saying(run, AGAIN), "--resume", last["sessionId"])
    run.again(*saying(run, "Say it shorter"), "--resume", last["sessionId"], "--resume-session-at", last["uuid"])
    return "..u."


def codex(run):
    run.again(*run.setup.arguments[:-1], "resume", "--last", AGAIN)
    header, *rest = (each["payload"] for each in records(run, ".codex/sessions/**/*.jsonl"))
    turns = [each["turn_id"] for each in rest if each.get("type") == "task_started"]
    with serving(run, "app-server") as server:
        call(server, "initialize", clientInfo={"name": "undo", "version": "1"}, capabilities={"experimentalApi": True})
        call(server, "thread/resume", threadId=header["id"])
        call(server, "thread/revert", threadId=header["id"], beforeTurnId=turns[-1])
    return "..u"


def pi(run):
    run.again("--continue", *saying(run, AGAIN))
    (extension := run.home / "back.js").write_text(PI_EXTENSION)
    run.again("--continue", "--extension", extension, *saying(run, "/back"))
    return "..u"


def qwen(run):
    run.again("--continue", *saying(run, AGAIN))
    session = records(run, ".qwen/projects/*/chats/*.jsonl")[0]["sessionId"]
    with serving(run, "--acp", "--auth-type", "anthropic") as server:
        call(server, "initialize", protocolVersion=1, clientCapabilities={})
        call(server, "session/load", sessionId=session, cwd=str(run.work), mcpServers=[])
        call(server, "rewindSession", sessionId=session, targetTurnIndex=1)
        run.wait_for(lambda: "rewind" in str(records(run, ".qwen/projects/*/chats/*.jsonl")[-3:]), "it rewound")
    return "..u"


def second_prompt_in_opencode(run, sql):
    run.again(*run.setup.arguments[: -len(PROMPT.split())], "--continue", AGAIN)
    with closing(sqlite3.connect(run.home / ".local/share/opencode/opencode.db")) as database:
        session, message = database.execute(f"{sql} ORDER BY time_created DESC").fetchone()
    return session, json.dumps({"messageID": message})


def opencode1(run):
    session, body = second_prompt_in_opencode(run, "SELECT session_id, id FROM message WHERE data ->> 'role' = 'user'")
    with serving(run, "serve", "--hostname", "127.0.0.1", "--port", "0") as server:
        url = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        request = Request(f"{url}/session/{session}/revert", body.encode(), {"Content-Type": "application/json"})
        build_opener(ProxyHandler({})).open(request, timeout=SECONDS_TO_ARRIVE).close()
    return "..u"


def opencode2(run):
    session, body = second_prompt_in_opencode(run, "SELECT session_id, id FROM session_message WHERE type = 'user'")
    run.again("api", "--standalone", "POST", f"/api/session/{session}/revert/stage", "--data", body)
    return "..u"


UNDO = {each.__name__: each for each in (claude, codex, pi, qwen, opencode1, opencode2)}
