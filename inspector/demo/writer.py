"""Writes one agent's files in the order, and with the locks, that litany does."""

import fcntl
import json
import os
import re
import signal
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

_SECONDS_A_WORD = 0.07


class Model(NamedTuple):
    """No model is called. One is named so that the steps have a list price."""

    name: str = "claude-sonnet-4-6"
    context: int = 4200
    """The tokens of the first prompt."""
    caches: bool = True


class ToolUse(NamedTuple):
    """A tool call and its result."""

    name: str
    input: dict[str, str]
    output: str
    seconds: float = 0.4
    exit_code: int = 0


class Fault(NamedTuple):
    status: int
    message: str
    wait: int = 0
    after_saying: str = ""


_USUAL_MODEL = Model()


class Agent:
    """Plays one agent. With `ago`, its run is written without pauses and dated that many seconds back."""

    def __init__(
        self,
        workspace: str,
        name: str,
        goal: str,
        *,
        parent: "Agent | None" = None,
        ago: float = 0,
        model: Model = _USUAL_MODEL,
        on_first_call: Callable[[], object] = lambda: None,
    ) -> None:
        self._root, self._name = Path(workspace), name
        self._clock = time.time() - ago if ago else None
        self._on_first_call = on_first_call
        mark = zlib.crc32(f"{name}{ago or ''}".encode())
        birth = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(self._now()))}-{mark:08x}"
        self.id: str = f"{parent.id}-{birth}" if parent else birth
        self._steps = self._entries = 0
        self._model, self._context = model, model.context
        self._history: list[dict[str, Any]] = []
        inbox = self._root / "inbox" / self.id
        inbox.mkdir(parents=True)
        (self._root / "repo.git").mkdir(exist_ok=True)
        self._lock = os.open(inbox, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self._write(f"agents/{self.id}/name", name + "\n")
        self._write(f"agents/{self.id}/goal.md", goal)
        self._receive(parent.id if parent else "user", goal)

    def call(
        self,
        say: str = "",
        *uses: ToolUse,
        think: str = "",
        faults: tuple[Fault, ...] = (),
        reason: str | None = "stop",
        killed: bool = False,
    ) -> None:
        """Write one step. With no `reason` every attempt fails. If `killed`, the driver dies in the middle of it."""
        self._steps += 1
        step, started = f"steps/{self.id}/{self._steps:03}", self._stamp()
        request = {
            "model": self._model.name,
            "max_tokens": 4096,
            "messages": self._history,
            "tools": [{"name": "bash"}],
        }
        self._write(f"{step}/request.json", json.dumps(request, indent=2))
        self._write(f"{step}/stderr.log", "")
        blocks = [{"type": kind, "text": text} for kind, text in (("thinking", think), ("text", say)) if text]
        ids = [f"call_{self._steps}_{at}" for at in range(len(uses))]
        asked: list[dict[str, Any]] = [
            {"type": "tool_use", "id": own, "name": use.name, "input": use.input}
            for own, use in zip(ids, uses, strict=True)
        ]
        with open(self._root / step / "response.json", "wb", buffering=0) as self._response:
            for fault in faults:
                self._fail(fault)
            if reason is None:
                return
            self._stream([*blocks, *asked], closes=not killed)
            if killed:
                self._die()
                return
            self._event("finish", reason="tool_use" if uses else reason)
            self._event("end")
        if reason == "length":
            return
        self._write(f"{step}/meta.json", json.dumps({"started_at": started, "ended_at": self._stamp()}, indent=2))
        self._commit("assistant", f"{self._model.name}.json", [*blocks, *asked])
        for own, use in zip(ids, uses, strict=True):
            self._run(f"{step}/tools/{own}", own, use)

    def receive_result(self, child: "Agent", answer: str) -> None:
        self._receive(child.id, answer, f"from_name: {child._name}\nepitaph: final-response\n")
        self._write(f"repo.git/refs/litany/returned/{child.id}", "0" * 40 + "\n")

    def release_lock(self) -> None:
        os.close(self._lock)

    def pause(self, seconds: float) -> None:
        if self._clock is None:
            time.sleep(seconds)
        else:
            self._clock += seconds

    def _die(self) -> None:
        if self._clock is None:
            os.kill(os.getpid(), signal.SIGKILL)

    def _fail(self, fault: Fault) -> None:
        if fault.after_saying:
            self._stream([{"type": "text", "text": fault.after_saying}], closes=False)
        kind = "auth" if fault.status == 401 else {"provider": {"status": fault.status}}
        self._event(
            "error", kind=kind, message=fault.message, **({"retry_after_seconds": fault.wait} if fault.wait else {})
        )
        self._event("end")
        self.pause(fault.wait)

    def _stream(self, blocks: list[dict[str, Any]], *, closes: bool) -> None:
        self._event("message_start", v=1, model=self._model.name, role="assistant")
        cached = self._context if self._steps > 1 and self._model.caches else 0
        self._context += 300 + 450 * (self._steps % 4)
        self._event("usage", input_tokens=self._context - cached, cache_read_tokens=cached, cache_write_tokens=0)
        if self._steps == 1:
            self._on_first_call()
            self._on_first_call = lambda: None
        words = 0
        for index, block in enumerate(blocks):
            kind = block["type"]
            is_tool = kind == "tool_use"
            self._event(
                "content_start", index=index, kind={kind: {"id": block["id"], "name": block["name"]} if is_tool else {}}
            )
            for word in re.findall(r"\s*\S+", json.dumps(block["input"]) if is_tool else block["text"]):
                self._event("content_delta", index=index, delta={f"{'json' if is_tool else kind}_delta": word})
                self.pause(_SECONDS_A_WORD)
                words += 1
            if closes or block is not blocks[-1]:
                self._event("content_stop", index=index)
        if closes:
            self._event("usage", output_tokens=words * 4 // 3)

    def _run(self, folder: str, own: str, use: ToolUse) -> None:
        self._write(f"{folder}/input.json", json.dumps({"id": own, "name": use.name, "input": use.input}, indent=2))
        started = self._stamp()
        self.pause(use.seconds)
        output = {"stdout": use.output, "stderr": "", "exit_code": use.exit_code}
        self._write(
            f"{folder}/output.json", json.dumps(output | {"started_at": started, "ended_at": self._stamp()}, indent=2)
        )
        said = [{"type": "text", "text": f"Exit code: {use.exit_code}\n{use.output}"}]
        result = {"type": "tool_result", "tool_use_id": own, "content": said, "is_error": bool(use.exit_code)}
        self._commit("tool", "tool.json", [result])

    def _receive(self, sender: str, body: str, more: str = "") -> None:
        deposit = f"---\nfrom: {sender}\ndeposited_at: {self._stamp()}\n{more}---\n{body}"
        self._commit("user", f"{sender}.md", [{"type": "text", "text": deposit}], deposit)

    def _commit(self, role: str, name: str, content: list[dict[str, Any]], stored: str | None = None) -> None:
        self._entries += 1
        self._history.append({"role": role, "content": content})
        self._write(f"agents/{self.id}/messages/{self._entries:03}-{name}", stored or json.dumps(content))

    def _event(self, type: str, **fields: object) -> None:
        self._response.write(json.dumps({"type": type, **fields}, separators=(",", ":")).encode() + b"\n")
        self._date(self._response.name)

    def _write(self, name: str, content: str) -> None:
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.tmp")
        draft.write_text(content, encoding="utf-8")
        draft.rename(path)
        self._date(path)

    def _date(self, path: str | Path) -> None:
        if self._clock is not None:
            os.utime(path, (self._clock, self._clock))

    def _now(self) -> float:
        return self._clock or time.time()

    def _stamp(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._now()))
