"""Writes Claude Code sessions of some days ago."""

from tests.support import claude
from tests.support.clock import StoppedClock
from tests.support.recordings import write_rows

DAY = 86_400
NOW = claude.THEN
"""A Monday, at 14:13:20 UTC on 2026-09-21."""
CLOCK = StoppedClock(NOW)
SONNET, OPUS = "claude-sonnet-4-5", "claude-opus-4-5"


def session(root, name, days_ago, project="shop", model=SONNET, prompt=100_000, cached=0.9, tools=("ls",), **more):
    """Each tool is a command, or a command with the output that it failed with. An answer follows them."""
    about = {"sessionId": name, "cwd": f"/srv/{project}", **more}
    at = -days_ago * DAY - 600
    rows = [claude.prompt(f"Task {name}", at=at, **about)]
    for number, tool in enumerate(tools):
        command, output = (tool, None) if isinstance(tool, str) else tool
        call, at = f"toolu_{name}_{number}", at + 20
        rows.append(claude.calling(given={"command": command}, call=call, key=f"m{call}", model=model, at=at, **about))
        rows.append(claude.result(output or "ok", call, failed=bool(output), at=at + 5, **about))
    rows.append(claude.reply(key=f"msg_{name}", model=model, at=at + 20, **about))
    for row in (each for each in rows if each["type"] == "assistant"):
        read = round(prompt * cached)
        row["message"]["usage"] = {"input_tokens": prompt - read, "cache_read_input_tokens": read, "output_tokens": 500}
    return write_rows(root / "projects" / f"-srv-{project}" / f"{name}.jsonl", rows)


def two_weeks(root):
    """In the second week, billing moves to a dearer model and loses its cache."""
    for day in range(0, 14, 2):
        session(root, f"shop{day:02}", day, gitBranch="main")
        is_changed = day < 7
        session(
            root, f"bill{day:02}", day + 0.1, "billing", OPUS if is_changed else SONNET, cached=0 if is_changed else 0.9
        )
    return root
