"""Seeded generators of large inputs, in the shapes that the real harnesses write."""

import json
import os
import random
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tests.support import recordings

_VOCABULARY = "the total is split into shares and each remainder goes to a payer so that no cent is lost 割り勘"
_WORDS = _VOCABULARY.split()
RARE_WORD = "zebrafish"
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
                    json.dumps({"stdout": f"{seq} passed\n", "stderr": "", "exit_code": 0} | times)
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


def claude(root, sessions, calls):
    """Sessions of one length, which all begin at the same moment."""
    _write_sessions(root, [calls] * sessions, apart=0)


def year(root, sessions=4000, calls=108_000):
    """Sessions spread evenly over a year, of which most are short and a few very long."""
    rng = random.Random(1)
    weights = [rng.lognormvariate(0, 1.3) for _ in range(sessions)]
    scale = (calls - 2 * sessions) / sum(weights)
    _write_sessions(root, [2 + round(each * scale) for each in weights], apart=365 * 86_400 // sessions)


def _write_sessions(root, lengths, apart):
    """Each is a recorded session with its first call repeated, and that call's output padded to make 11.5 kB in all."""
    rng, recorded = random.Random(1), recordings.file_of("claude-session/2.1.358/healthy")
    rows = recorded.read_text().splitlines(keepends=True)
    first, last = (at for at, row in enumerate(rows) if row.startswith('{"type":"api-request-blob"'))
    opening, call, ending = ("".join(part) for part in (rows[:first], rows[first:last], rows[last:]))
    outputs = ["\\n".join(_prose(rng, 67) for _ in range(10)) for _ in range(50)]
    (root / "sessions").mkdir(parents=True)
    for number, calls in enumerate(lengths):
        session, began = str(uuid.UUID(int=rng.getrandbits(128))), (number - len(lengths)) * apart
        path = Path(root, "projects", f"-home-op-work{number % 20}", f"{session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "w") as file:
            for at in range(calls):
                output, minute = rng.choice(outputs), _time(began + at * 60)[:17]
                output += RARE_WORD if (number, at) == (7, 1) else ""
                text = (opening if at == 0 else "") + (ending if at == calls - 1 else call)
                text = text.replace("3 notes.txt", output).replace("[prompt text removed]", output)
                text = text.replace("_mock", f"_{number}_{at}_").replace(recorded.stem, session)
                text = text.replace("/home/op/work", f"/home/op/work{number % 20}")
                text = re.sub(r'(?<=[uU]uid":")[0-9a-f]{8}', f"{at:08x}", text)
                file.write(re.sub(r'(?<="timestamp":")[^"]{17}', minute, text))
        os.utime(path, (_THEN + began + number, _THEN + began + number))
