"""Seeded generators of large inputs, in the shapes that the real harnesses write."""

import json
import os
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path

_VOCABULARY = "the total is split into shares and each remainder goes to a payer so that no cent is lost 割り勘"
_WORDS = _VOCABULARY.split()
_THEN = 1_790_000_000


def line(row):
    return json.dumps(row, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def delta(text, index=0, kind="text_delta"):
    return line({"type": "content_delta", "index": index, "delta": {kind: text}})


def _prose(rng, length):
    return " ".join(rng.choices(_WORDS, k=length // 4))[:length]


def _time(seconds, spec="seconds"):
    return datetime.fromtimestamp(_THEN + seconds, UTC).isoformat(timespec=spec).replace("+00:00", "Z")


OPENING = line({"type": "message_start", "v": 1, "id": "msg_1", "model": "bench", "role": "assistant"}) + line(
    {"type": "usage", "input_tokens": 4, "output_tokens": 1, "cache_read_tokens": 5000, "cache_write_tokens": 140}
)
TEXT_START = line({"type": "content_start", "index": 0, "kind": {"text": {}}})


def closing(reason="stop"):
    usage = line({"type": "usage", "output_tokens": 900})
    return usage + line({"type": "finish", "reason": reason}) + line({"type": "end"})


def _response(rng, deltas, with_tool):
    text = b"".join(delta(_prose(rng, rng.randint(10, 20)) + " ") for _ in range(deltas - 4 * with_tool))
    body = OPENING + TEXT_START + text + line({"type": "content_stop", "index": 0})
    if with_tool:
        body += line({"type": "content_start", "index": 1, "kind": {"tool_use": {"id": "call_1", "name": "bash"}}})
        body += b"".join(delta(part, 1, "json_delta") for part in ('{"comm', 'and": "py', "test -", 'q"}'))
        body += line({"type": "content_stop", "index": 1})
    return body + closing("tool_use" if with_tool else "stop")


def agent_id(number):
    return f"20260921T{number // 3600:02}{number // 60 % 60:02}{number % 60:02}Z-{number:08x}"


def add_agent(root, number, name):
    own = agent_id(number)
    for folder in ("steps", "inbox", "agents"):
        (root / folder / own).mkdir(parents=True, exist_ok=True)
    (root / "agents" / own / "name").write_text(name + "\n")
    return own


def litany(root, conversations, steps, deltas=400):
    """Every step but a conversation's last runs a tool, and one in twenty is retried."""
    rng = random.Random(1)
    bodies = [_response(rng, deltas, with_tool=True) for _ in range(20)]
    overloaded = line({"type": "error", "kind": {"provider": {"status": 529}}, "message": "Overloaded"})
    bodies[7] = overloaded + line({"type": "end"}) + bodies[7]
    last = _response(rng, deltas, with_tool=False)
    (root / "repo.git").mkdir(parents=True)
    for number in range(conversations):
        own = add_agent(root, number, f"Agent{number}")
        for seq in range(1, steps + 1):
            step = root / "steps" / own / f"{seq:03}"
            times = {"started_at": _time(number + seq * 10), "ended_at": _time(number + seq * 10 + 8)}
            step.mkdir()
            (step / "request.json").write_text('{"model": "bench", "messages": []}')
            (step / "response.json").write_bytes(last if seq == steps else bodies[(number + seq) % 20])
            (step / "meta.json").write_text(json.dumps(times, indent=2))
            if seq < steps:
                (tool := step / "tools" / "call_1").mkdir(parents=True)
                (tool / "input.json").write_text('{"id": "call_1", "name": "bash", "input": {"command": "pytest -q"}}')
                (tool / "output.json").write_text(
                    json.dumps({"stdout": "4 passed\n", "stderr": "", "exit_code": 0} | times)
                )


def huge_response(root, size):
    step = root / "steps" / add_agent(root, 0, "Huge") / "001"
    step.mkdir()
    rng = random.Random(1)
    chunk = b"".join(delta(_prose(rng, 16) + " ") for _ in range(10_000))
    with open(step / "response.json", "wb") as file:
        file.write(OPENING + TEXT_START)
        while file.tell() < size:
            file.write(chunk)
        file.write(closing())


def _claude_call(rng, texts, session, number, is_last):
    """About 11.5 kB: a request, a row for each of three blocks, a tool's result, and the copies that go with them."""

    ticks = iter(range(1, 10))

    def row(kind, **fields):
        own = str(uuid.UUID(int=rng.getrandbits(128)))
        common = {"uuid": own, "timestamp": _time(number * 10 + next(ticks), "milliseconds"), "userType": "external"}
        place = {"cwd": "/home/op/work", "sessionId": session, "version": "2.1.358", "gitBranch": "main"}
        return line({"parentUuid": own, "isSidechain": False, **fields, "type": kind, **common, **place})

    key, tool, output = f"msg_{session[:8]}{number}", f"toolu_{number}", rng.choice(texts)
    usage = {
        "input_tokens": 110,
        "cache_creation_input_tokens": 50,
        "cache_read_input_tokens": 9000,
        "output_tokens": 21,
    }
    blocks = [
        {"type": "thinking", "thinking": output[:400], "signature": "s" * 200},
        {"type": "text", "text": output[:200]},
    ]
    if not is_last:
        blocks.append({"type": "tool_use", "id": tool, "name": "Bash", "input": {"command": "pytest -q"}})
    request = {"id": key, "timestamp": _time(number * 10, "milliseconds"), "querySource": "sdk", "shapeHash": "f" * 64}
    rows = [
        line(
            {"type": "api-request", **request, "params": {"model": "bench", "max_tokens": 32000}, "sessionId": session}
        )
    ]
    for block in blocks:
        message = {"id": key, "type": "message", "role": "assistant", "model": "bench", "content": [block]}
        reason = "end_turn" if is_last else "tool_use"
        rows.append(row("assistant", message=message | {"stop_reason": reason, "usage": usage}, requestId="req_1"))
    if not is_last:
        result = {"role": "user", "content": [{"tool_use_id": tool, "type": "tool_result", "content": output}]}
        rows.append(row("user", message=result, toolUseResult={"stdout": output, "stderr": "", "interrupted": False}))
        rows.append(row("attachment", attachment={"type": "total_tokens_reminder", "text": output[:100]}))
        rows.append(line({"type": "api-request-blob", "hash": "e" * 64, "message": result, "sessionId": session}))
    if number == 0:
        rows.insert(0, row("user", message={"role": "user", "content": f"Fix the build in {session[:8]}"}))
    return b"".join(rows)


def claude(root, sessions, calls):
    rng = random.Random(1)
    texts = ["\n".join(_prose(rng, 72) for _ in range(27)) for _ in range(50)]
    (root / "sessions").mkdir(parents=True)
    for number in range(sessions):
        session = str(uuid.UUID(int=rng.getrandbits(128)))
        path = Path(root, "projects", f"-home-op-work{number % 20}", f"{session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb") as file:
            for call in range(calls):
                file.write(_claude_call(rng, texts, session, call, call == calls - 1))
        os.utime(path, (_THEN + number, _THEN + number))
