"""Any field of any record may hold anything. `FUZZ=long pytest tests/formats/test_wrong_types.py` tries harder."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import InspectError
from inspector.cli.narration import verdict_line
from inspector.export.markdown import report
from inspector.export.redaction.secrets import Redactor
from inspector.model.cost import Cost
from inspector.present import labels
from inspector.present.history.error_table import error_cells
from inspector.present.spans import plain
from inspector.present.standing import reason
from inspector.queries.counting.summary import summary_of
from inspector.queries.errors import errors_in
from inspector.queries.post_mortem import gather
from inspector.queries.steps import conversations_of
from inspector.queries.transcript import whole_transcripts
from inspector.reading.details import read_step
from inspector.schema.codec import encode
from tests.support.reading import backdate, history_of
from tests.support.recordings import ROOT, rows_of

WRONG = (
    None,
    True,
    0,
    -1,
    2**64,
    1.5,
    1e308,
    "",
    "\x1b[2J\0/",
    "\udcb2",
    "0001-01-01",
    [],
    [[]],
    [{}],
    {},
    {"type": []},
)
FILES = {
    name: sorted(path for folder in ROOT.glob(f"{name}*") for path in folder.rglob("*.jsonl"))
    for name in (
        *("claude-session", "claude-stream", "codex-rollout", "codex-exec", "pi", "opencode-run", "objectiveai"),
        *("gemini-session", "gemini-stream", "copilot-session", "copilot-stream", "qwen-session", "qwen-stream"),
    )
}
edits = st.lists(st.tuples(st.integers(0, 1 << 20), st.sampled_from(WRONG)), min_size=1, max_size=12)


def slots(value):
    for key, inner in value.items() if type(value) is dict else enumerate(value) if type(value) is list else ():
        yield value, key
        yield from slots(inner)


def spoil(rows, changes):
    every = list(slots(rows))
    for at, wrong in changes:
        holder, key = every[at * 7919 % len(every)]
        holder[key] = wrong
    return "".join(json.dumps(row) + "\n" for row in rows)


def everything_said_of(path):
    history = history_of(backdate(path))
    runs, opened = history.read(), history.open()
    yield encode(summary_of(history, runs, history.filter, "day,tool"))
    for error in errors_in(runs):
        yield from (encode(error), *map(plain, error_cells(error, 0.0)))
    yield from map(encode, conversations_of(history, opened, with_content=False))
    yield report.post_mortems(gather(history, opened), 0.0, Redactor())
    assert len(dict(whole_transcripts(history, opened))) == len(opened)
    for each in opened:
        yield from (plain(verdict_line(each.row)), plain(reason(each.row)))
        for step in each.steps:
            detail, request = read_step(history.owner(each.key), (each.row.id, step.seq))
            yield labels.activity(step)
            yield report.step_in_full(each.row, step, detail, request, Cost(), Redactor())


def assert_readable(path):
    try:
        said = "".join(everything_said_of(path))
    except InspectError as error:
        assert str(path) in str(error)
    else:
        assert not re.search("[\0\x1b\udcb2]", said)
        assert "a record that raised" not in said


@pytest.mark.parametrize("source", FILES)
@settings(max_examples=settings().max_examples // 2)
@given(st.data(), edits)
def test_in_a_file_of_records(source, data, changes):
    original = data.draw(st.sampled_from(FILES[source]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, original.name).write_text(spoil(rows_of(original), changes))
        assert_readable(Path(folder, original.name))


@pytest.mark.parametrize("store", ["litany/family", "opencode-json/1.1.34/storage"])
@settings(max_examples=settings().max_examples // 4)
@given(st.data())
def test_in_a_tree_of_files(store, data):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(ROOT / store, f"{folder}/store"))
        whole = sorted(path for path in root.rglob("*.json") if path.name != "staging.json")
        for path in data.draw(st.lists(st.sampled_from(whole), min_size=4, unique=True)):
            rows = rows_of(path) if path.name == "response.json" else [json.loads(path.read_bytes())]
            path.write_text(spoil(rows, data.draw(edits)))
        assert_readable(root)
