"""Parsing into structs reads whatever parsing into dicts reads."""

import json
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.model.frozen import Frozen
from inspector.system.json_values import parse_object
from inspector.system.typed_json import Fields, convert, parser_for


class Part(Frozen, frozen=True):
    text: str = ""


class Record(Fields):
    name: str = "none"
    tokens: int | None = None
    parts: list[Part] | str | None = None
    extra: Any = None


parse = parser_for(Record, wants_text=False)


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        (b'{"name": "a", "tokens": 3, "parts": [{"text": "b"}], "other": 1}', ("a", 3, [Part("b")])),
        (b'{"name": 7, "tokens": 3}', ("none", 3, None)),
        (b'{"name": "a", "tokens": "3"}', ("a", None, None)),
        (b'{"name": "a", "tokens": true}', ("a", None, None)),
        (b'{"tokens": 3.0, "parts": "b"}', ("none", 3, "b")),
        (b'{"parts": [1, {"text": 2}, {"text": "b"}]}', ("none", None, [Part(), Part("b")])),
    ],
)
def test_a_field_of_the_wrong_type_spoils_no_other(line, wanted):
    record = parse(line)
    assert (record.name, record.tokens, record.parts) == wanted


@pytest.mark.parametrize("line", [rb'{"name": "half \ud83d"}', b'{"name": "half \xf0\x9f"}'])
def test_a_broken_character_reads_as_in_a_dict(line):
    assert parse(line).name == parse_object(line)["name"]


@pytest.mark.parametrize("line", [b"", b"[]", b'"a"', b'{"name": "a"', b'{"extra": ' + b"[" * 100_000])
def test_what_is_no_object_gives_none(line):
    assert parse(line) is None


def test_a_record_cannot_say_what_it_was_made_from():
    assert parse(b'{"source": {"a": 1}, "b": 2}').whole() == {"source": {"a": 1}, "b": 2}


values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(("name", "tokens", "parts", "extra")), values))
def test_a_line_and_its_parsed_value_give_the_same_fields(value):
    direct, converted = parse(json.dumps(value).encode()), convert(value, Record)
    assert direct.whole() == value
    direct.source = None
    assert direct == converted
