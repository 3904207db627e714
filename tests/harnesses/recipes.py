"""Claude Code on its own screen, set up by the recipes: it shows our status line, and calls one of our tools."""

import json

from tests.harnesses.harness import CLAUDE_MODEL, KEY
from tests.harnesses.run import SECONDS_TO_ARRIVE, RunStrayed
from tests.harnesses.script import PROMPT, Answer, ToolCall
from tests.support.recipes import recipe
from tests.support.terminal import Terminal

TOOL = "mcp__yog-inspect__check"


def follow_the_recipes(run, provider):
    """`run` has finished, so there is a session for the tool to tell of."""
    trusted = {str(run.work): {"hasTrustDialogAccepted": True}}
    state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]}, "projects": trusted}
    (run.home / ".claude.json").write_text(json.dumps(state))
    settings = json.loads(recipe("statusLine")) | {"enableAllProjectMcpServers": True}
    (run.home / ".claude/settings.json").write_text(json.dumps(settings))
    (run.work / ".mcp.json").write_text(recipe("mcpServers"))
    provider.replies, provider.requests = [ToolCall(other_tool=TOOL), Answer("I have asked.")], 0
    command = (run.program, "--model", CLAUDE_MODEL, "--allowedTools", TOOL)
    with Terminal(command, run.env | run.setup.env, 120, 40, cwd=run.work) as terminal:
        try:
            terminal.wait_for("nothing needs you", SECONDS_TO_ARRIVE)
            run.wait_for(lambda: not terminal.read(3), "its screen was still")
            terminal.press("Which runs are stuck?")
            terminal.wait_for("are stuck?")
            terminal.press("\r")
            for words in ("I have asked.", " · context 1%"):
                terminal.wait_for(words, SECONDS_TO_ARRIVE)
        except AssertionError as error:
            raise RunStrayed(str(error)) from None
        finally:
            run.end(terminal.process)
    sessions = "".join(path.read_text() for path in run.home.glob(".claude/projects/*/*.jsonl"))
    if f'\\"label\\":\\"{PROMPT}\\"' not in sessions:
        raise RunStrayed("the tool's answer did not reach the session")
