"""The tools. Each is one of the commands, with its filters."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from inspector.serving.answers import NOTICE, page_of, page_of_text, slim
from inspector.serving.asking import Asker
from inspector.system.json_values import Json
from inspector.version import __version__

_ABOUT = f"How coding agents' runs stand and why they ended. Nothing is changed. {NOTICE}"
_READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_FILTERS = {
    "conversation": "A conversation's id, or the start of one. Its descendants come too",
    "project": "Text that the project's path has",
    "since": "An age such as 2h or 3d, `today`, or a date",
    "until": "The same",
    "source": "A harness, such as claude or codex",
    "model": "Text that the model's name has",
    "branch": "A git branch",
    "verdict": "Any of running, finished, failed, killed, incomplete, waiting and empty, with commas between",
    "cause": "Causes such as auth, rate_limit or in_tool, with commas between",
}
Offset = Annotated[int, Field(ge=0, le=10**8, description="The `next_offset` of the page before")]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items")]
_ROW = (
    "id",
    "label",
    "source",
    "project",
    "parent",
    "verdict",
    "cause",
    "attention",
    "task",
    "reward",
    "brief",
    "last_activity_at",
)
_VERDICT = (*_ROW[:8], "certain", "step", "message", "advice", "resume", "pid", "pane")
_FINDING = ("conversation", "project", "at", "step")
_TOTALS = ("key", "label", "conversations", "steps", "retries", "tokens", "cost", "verdicts", "reward")
_GROUP = ("message", "tools", "count", "conversations", "projects", "first_at", "last_at", "example")
_COMPARED = ("id", "label", "verdict", "cause", "step_count", "seconds", "tokens", "cost", "tool_counts", "files")


class Tools:
    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    def list(self, *, attention: bool = False, offset: Offset = 0, limit: Limit = 20, **filters: Any) -> str:
        """List conversations with their verdicts: the living that need somebody first, and then by recency."""
        found = self._asker.document("list", {**filters, "attention": attention, "limit": offset + limit + 1})
        return self._page(found, "conversations", _ROW, offset, limit)

    def check(self, *, offset: Offset = 0, limit: Limit = 10, **filters: Any) -> str:
        """Say of each conversation whether it is running, stuck, finished or dead, why, and what to do."""
        found = self._asker.document("check", filters)
        rows = found["conversations"]
        rows.sort(key=lambda row: row["last_activity_at"] or "", reverse=True)
        rows.sort(key=lambda row: (not row["needs_you"], row["verdict"] != "running", not row["attention"]))
        for row in rows:
            row["warnings"] = [each["message"] for each in row["warnings"]]
        return self._page(found, "conversations", (*_VERDICT, "warnings"), offset, limit, "exit_code")

    def show(self, *, step: int | None = None, transcript: bool = False, offset: Offset = 0, **filters: Any) -> str:
        """Give a conversation's post-mortem, one of its steps in full, or its transcript. Name the conversation."""
        return page_of_text(self._asker.text("show", {**filters, "step": step, "transcript": transcript}), offset)

    def search(
        self, *, pattern: str, regex: bool = False, offset: Offset = 0, limit: Limit = 15, **filters: Any
    ) -> str:
        """Find a text in any run's prompts, answers, tool calls and errors. `show` then gives the steps after it."""
        found = self._asker.document("search", {**filters, "regex": regex, "limit": offset + limit + 1}, pattern)
        return self._page(found, "matches", (*_FINDING, "where", "text"), offset, limit)

    def errors(
        self, *, tools: bool = False, group: bool = False, offset: Offset = 0, limit: Limit = 20, **filters: Any
    ) -> str:
        """List the errors of model calls, or with `tools` the failed tools. `group` folds those of both that recur."""
        if group:
            return self._page(
                self._asker.document("errors", {**filters, "group": True}), "groups", _GROUP, offset, limit
            )
        found, name = self._asker.document("errors", {**filters, "tools": tools}), "tools" if tools else "errors"
        found[name].sort(key=lambda each: each["at"] or "", reverse=True)
        keys = (*_FINDING, "tool", "attempt", "recovered", "cause", "status", "message")
        return self._page(found, name, keys, offset, limit, "failed_tools")

    def changes(self, *, file: str | None = None, offset: Offset = 0, limit: Limit = 20, **filters: Any) -> str:
        """List the edits that runs made, with the start of each diff. `file` finds the runs that touched one."""
        found = self._asker.document("changes", {**filters, "file": file})
        keys = (*_FINDING, "path", "action", "state", "added", "removed", "undone", "diff")
        return self._page(found, "changes", keys, offset, limit, "shell_commands")

    def summary(
        self, *, by: str | None = None, trend: bool = False, offset: Offset = 0, limit: Limit = 20, **filters: Any
    ) -> str:
        """Total steps, tokens, cost and verdicts, `by` day, project,model and so on. `trend` says why cost moved."""
        found = self._asker.document("summary", {**filters, "by": by, "trend": trend})
        for group in (found, *found["groups"]):
            group["previous_usd"] = group["previous"] and group["previous"]["cost"]["usd"]
            group["usd_by_key"] = {each["key"]: each["cost"]["usd"] for each in group["groups"][:8]}
        keys = (*_TOTALS, "previous_usd")
        return self._page(
            found, "groups", (*keys, "share", "block", "usd_by_key"), offset, limit, *keys, "trend", "retention"
        )

    def compare(self, *, a: str, b: str, offset: Offset = 0, limit: Limit = 20) -> str:
        """Set two conversations side by side, by their ids, with the step where they part and their calls aligned."""
        found = self._asker.document("compare", {"conversation": (a, b)})
        found |= {side: {key: found[side][key] for key in _COMPARED} for side in "ab"}
        return self._page(found, "calls", ("a", "b", "same"), offset, limit, "a", "b", "first_difference")

    def _page(self, found: Json, name: str, keys: Sequence[str], offset: int, limit: int, *about: str) -> str:
        """Secrets are replaced before anything is cut."""
        items = [{key: each.get(key) for key in keys} for each in found[name][offset : offset + limit + 1]]
        items, beside = self._asker.cleaned((items, {key: found.get(key) for key in (*about, "warning")}))
        return page_of(name, list(map(slim, items)), offset, limit, slim(beside))


def serve(paths: Sequence[str], flags: Sequence[str], prices: str | None, *, redact: bool) -> None:
    server = MCPServer("yog-inspect", instructions=_ABOUT, version=__version__, log_level="ERROR")
    tools = Tools(Asker(paths, flags, prices, redact=redact))
    for name in (name for name in vars(Tools) if not name.startswith("_")):
        server.tool(name, annotations=_READ_ONLY, structured_output=False)(_with_filters(getattr(tools, name)))
    server.run()


def _with_filters(method: Callable[..., str]) -> Callable[..., str]:
    """The SDK makes a tool's schema from its signature, so the filters are spelled out in that."""

    def tool(**arguments: Any) -> str:
        return method(**arguments)

    *own, last = inspect.signature(method).parameters.values()
    if last.kind is not last.VAR_KEYWORD:
        return method
    filters = (
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, Field(description=means)],
        )
        for name, means in _FILTERS.items()
    )
    tool.__signature__ = inspect.Signature([*own, *filters], return_annotation=str)  # type: ignore[attr-defined]
    tool.__name__, tool.__doc__ = method.__name__, method.__doc__
    return tool
