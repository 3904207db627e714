"""A patch gives the tree as the edits left it, or the command says which edit it cannot express."""

import difflib
import random

import pytest

from inspector.model.hunks import NO_NEWLINE, lines_of
from tests.support import recordings
from tests.support.claude import calling, prompt, result, write_session
from tests.support.recordings import write_rows

CASES = recordings.ROOT.with_name("cases")
NAMES = ("a", "dir/b c.txt", 'q"é\\', "z")
ODD = ("", "\tx", "crlf\r", "\f", "\u200f", "::set", "##[x]", "-- a", "++ b", "@@ -1 +1 @@", "\\ odd", "\x1b[1m", "é")


def content(choose, most=25):
    lines = [
        choose.choice(ODD) if choose.random() < 0.3 else f"line {choose.random()}"
        for _ in range(choose.randrange(most))
    ]
    return "\n".join(lines) + choose.choice(("\n", "\n", ""))


def changed(choose, old):
    start = choose.randint(0, len(old))
    return old[:start] + content(choose, 4) + old[start + choose.randrange(60) :]


def unified(old, new, context):
    lines = list(difflib.unified_diff(lines_of(old), lines_of(new), n=context))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n{NO_NEWLINE}\n" for line in lines)


def codex_run(choose, tree):
    """Change the tree, and yield records with only diffs of one line of context."""
    yield {"type": "session_meta", "payload": {"id": "t", "cwd": "/work", "cli_version": "0.150.0"}}
    for number in range(choose.randint(1, 12)):
        name, other = choose.sample(NAMES, 2)
        if name not in tree:
            tree[name] = content(choose)
            change = {"type": "add", "content": tree[name]}
        elif choose.random() < 0.15:
            change = {"type": "delete", "content": tree.pop(name)}
        else:
            old, target = tree.pop(name), other if other not in tree and choose.random() < 0.2 else name
            tree[target] = changed(choose, old)
            change = {"type": "update", "unified_diff": unified(old, tree[target], 1), "move_path": f"/work/{target}"}
        call = {"call_id": f"c{number}"}
        yield {
            "type": "response_item",
            "payload": {"type": "custom_tool_call", "name": "apply_patch", "input": "", **call},
        }
        yield {
            "type": "event_msg",
            "payload": {"type": "patch_apply_end", "changes": {f"/work/{name}": change}, **call},
        }
        yield {
            "type": "response_item",
            "payload": {"type": "custom_tool_call_output", "output": "Exit code: 0", **call},
        }


def claude_run(choose, tree):
    """Change the tree, and yield records of which some have the whole file, and some only the tool's input."""
    yield prompt()
    for number in range(choose.randint(1, 8)):
        name = choose.choice(NAMES)
        old, given = tree.get(name), {"file_path": f"/work/{name}"}
        recorded = {"filePath": given["file_path"], "structuredPatch": [], "originalFile": old}
        part = old and old[(start := choose.randrange(len(old))) : start + 30]
        if part and old.count(part) == 1 and choose.random() < 0.8:
            new = content(choose, 3) + "."
            tree[name], tool = old.replace(part, new), "Edit"
            given |= {"old_string": part, "new_string": new}
            recorded = recorded | {"oldString": part, "newString": new} if choose.random() < 0.7 else {}
        else:
            tree[name], tool = content(choose), "Write"
            given["content"], recorded["type"] = tree[name], "create" if old is None else "update"
        yield calling(tool, given, f"t{number}", key=f"m{number}", at=number)
        yield result(call=f"t{number}", toolUseResult=recorded, at=number)


@pytest.mark.parametrize(("run", "least_expressed"), [(codex_run, 60), (claude_run, 25)])
def test_random_edits_apply_or_are_refused_by_name(tmp_path, patch, applied, run, least_expressed):
    expressed = 0
    for seed in range(60):
        choose = random.Random(seed)
        before = {name: content(choose) for name in NAMES if choose.random() < 0.6}
        after = dict(before)
        code, made, warnings = patch(write_rows(tmp_path / f"{seed}.jsonl", list(run(choose, after))))
        if code:
            assert (code, "cannot be expressed" in warnings) == (2, True), seed
        else:
            assert applied(made, before) == after, seed
            expressed += 1
    assert expressed >= least_expressed


GREET = 'import sys\n\n\ndef greet(name):\n    print("hi " + name)\n\n\ngreet(sys.argv[1])\n'
GREETED = GREET.replace('print("hi " + name)', 'message = f"Hello, {name}!"\n    print(message)')
EDITS = {"src/greet.py": GREET}, {"src/greet.py": GREETED, "a.txt": "one\ntwo\nthree\n"}
NOTES = {"notes.txt": "hello\n"}, {"notes.txt": "goodbye\n", "new.txt": "one\ntwo\n"}
MULTI = (
    {"old.txt": "first\nsecond\n", "name.txt": "keep\nthis\ntext\n"},
    {"b.txt": "x\ny\n", "renamed.txt": "keep\nthat\ntext\n"},
)
RECORDED = [
    *((path, *EDITS) for path in CASES.glob("*-edits")),
    *((path, *MULTI) for path in CASES.glob("*-multi")),
    *((path, *NOTES) for path in recordings.ROOT.glob("*/*/edit*")),
]
# These lack the lines, the working folder, or what a write replaced.
LACKING = (
    "codex-exec",
    "opencode-run",
    "opencode2-run",
    "pi-",
    "copilot-stream",
    "gemini-stream",
    "qwen-stream",
    "cline",
)


@pytest.mark.parametrize(("path", "before", "after"), RECORDED, ids=[str(each[0])[-40:] for each in RECORDED])
def test_every_recording_that_edits(tmp_path, patch, applied, path, before, after):
    source = path
    for script in path.rglob("*.sql"):
        recordings.make_database(script, source := tmp_path / "opencode.db")
    code, made, warnings = patch(source)
    if any(f"/{each}" in str(path) for each in LACKING):
        assert (code, "cannot be expressed" in warnings) == (2, True)
    else:
        assert (code, applied(made, before)) == (0, after)


def test_a_subagents_earlier_edit_comes_first(tmp_path, patch, applied):
    own = {"isSidechain": True, "agentId": "c"}
    write = calling("Write", {"file_path": "/work/f", "content": "1\n"}, at=2, **own)
    made = result("File created successfully", at=3, **own)
    edit = calling("Edit", {"file_path": "/work/f", "old_string": "1", "new_string": "2"}, "t2", key="m2", at=9)
    path = write_session(tmp_path, prompt(), prompt(at=1, **own), write, made, edit, result(call="t2", at=10))
    assert applied(patch(path)[1], {}) == {"f": "2\n"}


@pytest.mark.parametrize("name", ["/etc/motd", "/work/../x", "/work/.git/config"])
def test_a_path_that_git_would_not_write_is_named(tmp_path, patch, applied, name):
    write = calling("Write", {"file_path": name, "content": "1\n"})
    code, made, warnings = patch(write_session(tmp_path, prompt(), write, result("File created successfully")))
    assert (code, "step 1 cannot be expressed" in warnings, applied(made, {})) == (2, True, {})
