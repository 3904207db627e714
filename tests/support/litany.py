"""Writes litany workspaces, in the shapes that the real harness leaves."""

import json
import os
import time
import zlib
from pathlib import Path


def event(kind, /, **fields):
    return json.dumps({"type": kind, **fields}, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


START = event("message_start", v=1, model="test-model", role="assistant")
END = event("end")
TEXT_START = event("content_start", index=0, kind={"text": {}})


def delta(text, index=0, kind="text"):
    return event("content_delta", index=index, delta={f"{kind}_delta": text})


def say(*pieces, index=0, kind="text"):
    deltas = b"".join(delta(piece, index, kind) for piece in pieces)
    return event("content_start", index=index, kind={kind: {}}) + deltas + event("content_stop", index=index)


def use(command, call="call_1", index=1):
    start = event("content_start", index=index, kind={"tool_use": {"id": call, "name": "bash"}})
    return start + delta(json.dumps({"command": command}), index, "json") + event("content_stop", index=index)


def finish(reason="stop"):
    return event("finish", reason=reason) + END


def failure(status=529, message="Overloaded", **more):
    return event("error", kind={"provider": {"status": status}}, message=message, **more) + END


def answer(text="Done.", reason="stop"):
    return START + event("usage", input_tokens=100, output_tokens=10) + say(text) + finish(reason)


def asking(command="ls", text="Let me look."):
    return START + event("usage", input_tokens=100, output_tokens=10) + say(text) + use(command) + finish("tool_use")


def unfinished(text="Half an ans"):
    return START + TEXT_START + delta(text)


def iso(moment):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


class Workspace:
    """Its files are dated a minute back: a reader waits a moment before it calls a fresh file killed."""

    def __init__(self, path):
        self.path = Path(path)
        self.then = time.time() - 60
        self._born = 0
        (self.path / "repo.git").mkdir(parents=True)

    def __fspath__(self):
        return str(self.path)

    def agent(self, name, *responses, parent=None):
        self._born += 1
        own = f"20260101T{self._born // 3600:02}{self._born // 60 % 60:02}{self._born % 60:02}Z-{self._born:08x}"
        agent = Agent(self, f"{parent.id}-{own}" if parent else own, name)
        for response in responses:
            agent.step(response)
        return agent

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if type(content) is bytes else content.encode(errors="surrogateescape"))
        for each in (path, *path.parents[: len(Path(name).parts)]):
            os.utime(each, (self.then, self.then))
        return path


class Agent:
    def __init__(self, workspace, own, name):
        self.id, self.steps, self.lock = own, workspace.path / "steps" / own, workspace.path / "inbox" / own
        self.seq = 0
        self._workspace, self._write = workspace, workspace.write
        for folder in (self.steps, self.lock):
            folder.mkdir(parents=True)
            os.utime(folder, (workspace.then, workspace.then))
        self._write(f"agents/{own}/name", name + "\n")
        self.commit("a")

    def step(self, response, seq=None, prompt="Do it."):
        """Returns the response's path. As in litany, only a call that finished gets a `meta.json`."""
        self.seq = seq or self.seq + 1
        request = {"model": "test-model", "max_tokens": 4096, "messages": [{"role": "user", "content": prompt}]}
        self.file("request.json", json.dumps(request, indent=2))
        if b'"finish"' in response and response.endswith(END):
            then = self._workspace.then
            self.file("meta.json", json.dumps({"started_at": iso(then - 4), "ended_at": iso(then)}))
        return self.file("response.json", response)

    def file(self, name, content):
        return self._write(f"steps/{self.id}/{self.seq:03}/{name}", content)

    def response(self, seq=None):
        return self.steps / f"{seq or self.seq:03}" / "response.json"

    def tool(self, command="ls", output="a.py\n", exit_code=0, call="call_1"):
        """With no `output`, it never returned."""
        self.file(f"tools/{call}/input.json", json.dumps({"id": call, "name": "bash", "input": {"command": command}}))
        if output is not None:
            times = {"started_at": iso(self._workspace.then - 2), "ended_at": iso(self._workspace.then)}
            result = {"stdout": output, "stderr": "", "exit_code": exit_code}
            self.file(f"tools/{call}/output.json", json.dumps(result | times))

    def ran(self, command="ls", output="a.py\n", exit_code=0, text="Let me look."):
        self.step(asking(command, text))
        self.tool(command, output, exit_code)
        return self

    def commit(self, digit):
        self._write(f"repo.git/refs/heads/agents/{self.id}", digit * 40 + "\n")

    def mark(self, kind, target="a" * 40, program="litany"):
        return self._write(f"repo.git/refs/{program}/{kind}/{self.id}", target + "\n")

    def hold(self, reason):
        blob = json.dumps({"tool_use_id": "call_1", "tool": "bash", "reason": reason}).encode()
        self._write(f"repo.git/objects/cc/{'c' * 38}", zlib.compress(b"blob %d\0%s" % (len(blob), blob)))
        return self.mark("held", "c" * 40)

    def role(self, role):
        entry = f"{'0' * 40} {'a' * 40} litany <litany> 1 +0000\tcommit: dispatch: {role} [{self.id}]\n"
        self._write(f"repo.git/logs/refs/heads/agents/{self.id}", entry)

    def mail(self, body="Are you there?", at=None):
        return self._write(f"inbox/{self.id}/user-001.md", self._deposit("user", body, at, ""))

    def heard(self, number, body, sender="user", front=""):
        return self.worktree(f"messages/{number:03}-{sender}.md", self._deposit(sender, body, None, front))

    def said(self, number, *blocks, author="test-model"):
        typed = [{"type": "text", "text": block} if type(block) is str else block for block in blocks]
        return self.worktree(f"messages/{number:03}-{author}.json", json.dumps(typed))

    def worktree(self, name, content):
        return self._write(f"agents/{self.id}/{name}", content)

    def _deposit(self, sender, body, at, front):
        return f"---\nfrom: {sender}\ndeposited_at: {iso(at or self._workspace.then)}\n{front}---\n{body}"
