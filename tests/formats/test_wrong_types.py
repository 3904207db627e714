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
from inspector.cli import documents
from inspector.cli.narration import verdict_line
from inspector.export.markdown import report
from inspector.export.redaction.secrets import Redactor
from inspector.kit.feed import Depth
from inspector.model.cost import Cost
from inspector.present import labels
from inspector.present.spans import plain
from inspector.present.standing import reason
from inspector.queries.post_mortem import gather
from inspector.reading.once import read_once
from inspector.rules.choice import Period
from inspector.rules.cost import no_prices
from inspector.rules.errors import find_errors
from inspector.rules.summary import summarise_by
from inspector.system.clock import never
from tests.support.reading import backdate, inspect, summary_of, transcript_of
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
    inspection = inspect(backdate(path))
    read_once(inspection, Depth.GLANCE)
    tree = read_once(inspection, Depth.WHOLE)
    yield documents.encode(
        documents.summary(summary_of(tree)) | {"days": len(summarise_by("day", tree, Period(), no_prices))}
    )
    for finding in find_errors(tree):
        yield from (documents.encode(documents.finding(finding)), *map(plain, labels.finding_cells(finding)))
    for each in tree:
        yield from (
            documents.encode(documents.conversation(each, no_prices, 0.0, with_steps=True)),
            plain(verdict_line(each)),
        )
        yield from (report.post_mortems(gather(inspection, [each], tree), 0.0, Redactor()), plain(reason(each, 0.0)))
        yield from (plain(labels.activity(step)) for step in each.steps)
        transcript_of(inspection, each)
        for step in each.steps:
            reader = inspection.open_step(each, step.seq, bounded=True)
            yield report.step_in_full(each, step, reader.read(never), reader.request(), Cost(), Redactor())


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
