"""The checks that every format passes, for a plug-in's own tests. These names are promises.

Each check takes a format and the path of a sample, which it leaves as it is, and raises an
`AssertionError` that says what went wrong. The format need not be installed, and no test framework is needed.
"""

import json
import os
import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from inspector.api import reading_of
from inspector.cache.cache import Cache
from inspector.discovery.plugin_guard import Plugin, guarded
from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.formats.registry import FORMATS
from inspector.kit.documents.document import divide, document_bytes
from inspector.kit.feed import Feed, Place, every_step
from inspector.kit.format import FileStart, Format, Log, Match
from inspector.model.driver import NOBODY
from inspector.model.judged.assessment import Sighting
from inspector.queries.history import History
from inspector.reading.inspection import Inspection
from inspector.rules.digester import Digester
from inspector.rules.judge import judge_all
from inspector.schema.steps import Reading
from inspector.system.clock import Clock, never
from inspector.system.json_values import Json, obj, parse
from inspector.system.probe import Probe
from inspector.system.records import first_records
from inspector.system.typed_json import parser_for

__all__ = [
    "check_cuts",
    "check_format",
    "check_match",
    "check_pieces",
    "check_steps_alone",
    "check_wrong_types",
    "read",
]

SamplePath = str | os.PathLike[str]

_WRONG_VALUES: Sequence[object] = (None, True, -1, 2**64, 1.5, "", "\x1b[2J\0", "0001-01-01", [], [[]], [{}], {})
_MOST_FIELDS = 400
_LEAD_IN = 10
_PROBE = Probe()
"""A feed must be observed before it is read. What that finds is not used, so all checks share their looks."""
_FOREIGN_RECORDS: Sequence[dict[str, Any]] = ({}, {"type": "message", "id": "1", "role": "user", "content": "Hello"})


def read(format: Format, sample: SamplePath) -> Reading:
    """Read a file or a folder with this format alone, as `inspector.open_path` would."""
    with _watched(format) as own:
        recognition = Recognition([own], Cache(), Clock())
        return reading_of(History(Inspection([PathScanner(os.fspath(sample), recognition)], recognition)))


def check_format(format: Format, sample: SamplePath) -> None:
    """Run every check."""
    for check in (check_match, check_pieces, check_cuts, check_steps_alone, check_wrong_types):
        check(format, sample)


def check_match(format: Format, sample: SamplePath) -> None:
    """Check that the format takes its sample even beside the built-in ones, and leaves other JSON alone."""
    with _watched(format) as own, _copied(sample) as copy:
        _open(copy, own, *(each for each in FORMATS if each.name != own.name))
        for record in _FOREIGN_RECORDS:
            start = FileStart("other.jsonl", json.dumps(record).encode() + b"\n", [record])
            _require(own.match(start) < Match.WEAK, f"it claims a file that holds only {json.dumps(record)}")


def check_pieces(format: Format, sample: SamplePath) -> None:
    """Check that a file which grows by pieces of any size reads as it does whole. A document is torn meanwhile."""
    with _watched(format) as own, _copied(sample) as copy:
        data, sizes = copy.read_bytes(), random.Random(1)
        whole, growing = _judged(_open(copy, own)), _open(copy, own)
        if _list_key(own, sample):
            _judged(growing)
        with open(copy, "wb", buffering=0) as file:
            while file.tell() < len(data):
                file.write(data[file.tell() : file.tell() + sizes.choice((1, 2, 50, 400))])
                _judged(growing)
        _require_same(_judged(growing), whole, "fed in pieces")


def check_cuts(format: Format, sample: SamplePath) -> None:
    """Check that a writer which is killed after any record leaves a file that reads alike live and afterwards."""
    with _watched(format) as own, _copied(sample) as copy:
        key = _list_key(own, sample)
        writes = _growing_document(sample, key) if key else copy.read_bytes().splitlines(keepends=True)
        live, *fresh = (_open(copy, own) for _ in range(len(writes) + 1))
        for number, (data, feed) in enumerate(zip(writes, fresh, strict=True), 1):
            with open(copy, "wb" if key or number == 1 else "ab") as file:
                file.write(data)
            _require_same(_judged(live), _judged(feed), f"cut after {'item' if key else 'line'} {number}")


def check_steps_alone(format: Format, sample: SamplePath) -> None:
    """Check that a decoder which starts at a step's first record gives that step's text, as the screen needs."""
    with _watched(format) as own, _copied(sample) as copy:
        _judged(feed := _open(copy, own))
        for found in filter(None, every_step(feed.open_texts())):
            alone = feed.open_step(found.conversation_id, found.step.seq, False).read(never)
            got, wanted = ([block.text for block in detail.blocks] for detail in (alone, found.detail))
            _require(got == wanted, f"read alone, step {found.step.seq} has the text {got}, not {wanted}")


def check_wrong_types(format: Format, sample: SamplePath) -> None:
    """Check that the format neither raises nor passes a wrong type on, whatever a field of a record holds."""
    start, key = _start_of(sample), _list_key(format, sample)
    records = _records_of_document(sample, key) if key else list(start.records)
    # A fault that needs no wrong value must not be blamed on one.
    with _watched(format, "on the sample as it is, ") as own:
        _decode_all(own.open(start), records)
    fields = [(number, *field) for number, record in enumerate(records) for field in _fields_in(record, "")]
    for number, name, holder, at in random.Random(1).sample(fields, min(len(fields), _MOST_FIELDS)):
        right, first = holder[at], max(bool(key), number - _LEAD_IN)
        before, after = records[: min(number, bool(key))] + records[first:number], records[number + 1 :][:_LEAD_IN]
        with _watched(format, f"with a decoder that starts at record {first + 1}, ") as own:
            _decode_all(own.open(start), (*before, records[number], *after))
        with _watched(format, f"with another value for {name[1:]} in record {number + 1}, ") as own:
            spoiled = (records[number] for _ in _each_wrong_value(own, start, holder, at))
            _decode_all(own.open(start), chain(before, spoiled, after), records[0] if key else None)
            holder[at] = right


def _each_wrong_value(own: Format, start: FileStart, holder: Any, at: Any) -> Iterator[None]:
    """Put each wrong value in a field in turn. The start's records are the same objects, so it is recognised again."""
    for wrong in _WRONG_VALUES:
        holder[at] = wrong
        if own.match(start) >= Match.WEAK:
            own.open(start)
        yield


def _decode_all(log: Log | Place, records: Iterable[Json], rest: Json | None = None) -> None:
    if isinstance(log, Log):
        decoder, parse_line = log.decoder(), log.fields and parser_for(log.fields, wants_text=True)
        for record in records:
            decoder.decode(parse_line(json.dumps(record).encode()) if parse_line else record)
        if rest is not None:
            decoder.close(rest)  # type: ignore[attr-defined]  # Every guarded decoder has it.


def _start_of(sample: SamplePath) -> FileStart:
    data = Path(sample).read_bytes()
    return FileStart(os.path.abspath(sample), data, first_records(data, len(data)))


def _list_key(format: Format, sample: SamplePath) -> str | None:
    with _watched(format) as own:
        log = own.open(_start_of(sample))
    return log.list_key if isinstance(log, Log) else None


def _records_of_document(sample: SamplePath, key: str) -> list[Json]:
    document = divide(document_bytes(os.fspath(sample)), key)
    return [document.rest, *(obj(parse(bytes(item))) for item in document.items)]


def _growing_document(sample: SamplePath, key: str) -> list[bytes]:
    """Return the document as it is with its first item, with its first two, and so on."""
    rest, *items = _records_of_document(sample, key)
    lists = (items[:count] for count in range(1, len(items) + 1))
    return [json.dumps(rest | {key: each} if rest else each).encode() for each in lists]


def _fields_in(value: Any, name: str) -> Iterator[tuple[str, Any, Any]]:
    """Yield each field at any depth, as its name, what holds it, and its key there."""
    for key, inner in value.items() if type(value) is dict else enumerate(value) if type(value) is list else ():
        yield f"{name}.{key}", value, key
        yield from _fields_in(inner, f"{name}.{key}")


@contextmanager
def _watched(format: Format, when: str = "") -> Iterator[Format]:
    """Guard the format as an installed one is guarded, and raise whatever the guard catches."""
    plugin = Plugin(format.name, "")
    try:
        yield guarded(format, plugin)
    finally:
        if plugin.failure:
            raise AssertionError(f"{when}the format failed {plugin.failure}") from plugin.error


@contextmanager
def _copied(sample: SamplePath) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, Path(sample).name)).write_bytes(Path(sample).read_bytes())
        yield copy


def _open(path: Path, own: Format, *others: Format) -> Feed:
    scanner = PathScanner(str(path), Recognition([*others, own], Cache(), Clock()), [own.name])
    feeds = [found for found in scanner.scan() if isinstance(found, Feed) and scanner.recognised]
    _require(feeds, f"{path.name} is not recognised, or another format matches it better")
    return feeds[0]


def _judged(feed: Feed) -> list[object]:
    """Read what is new, and return each conversation's verdict, as if its driver had gone, and each of its steps."""
    feed.observe(_PROBE)
    while not feed.read(never):
        pass
    recorded = feed.recorded()
    judged = judge_all((Sighting(Digester().digest(each), NOBODY) for each in recorded), now=0.0)
    _require(not any(each.running for each in judged), "with no driver, it reads as running")
    verdicts = ((each.id, each.verdict, each.cause) for each in judged)
    return [*verdicts, *((each.facts.id, step.seq, step.tail) for each in recorded for step in each.steps)]


def _require_same(got: Sequence[object], wanted: Sequence[object], when: str) -> None:
    for one, other in zip_longest(got, wanted):
        _require(one == other, f"{when}, it reads as {one}, but in one reading as {other}")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
