"""Quotes the evidence for a verdict, since the page's reader does not have the file."""

import os
from contextlib import closing, suppress
from typing import NamedTuple

from inspector.present import labels
from inspector.queries.opened import Opened
from inspector.system.records import unpacked_chunks

_LONGEST_RECORD = 1 << 20


class Quote(NamedTuple):
    said: str
    """What the deciding step did, or its error."""
    source: str
    record: str


def evidence_of(conversation: Opened) -> Quote | None:
    evidence, step = conversation.row.evidence, conversation.step(conversation.row.step)
    if evidence is None or not (conversation.row.is_trouble or conversation.row.needs_attention):
        return None
    record, name = _line_of(evidence.path, evidence.line) if evidence.line else "", os.path.basename(evidence.path)
    if not record and step and step.error:
        return Quote(labels.activity(step), f"The error in {name}", step.error.text)
    return Quote(labels.activity(step) if step else "", f"Line {evidence.line} of {name}", record)


def _line_of(path: str, number: int) -> str:
    to_skip, kept = number - 1, b""
    with suppress(OSError), closing(unpacked_chunks(path)) as chunks:
        for chunk in chunks:
            *skipped, rest = chunk.split(b"\n", to_skip) if to_skip else (chunk,)
            to_skip -= len(skipped)
            kept += b"" if to_skip else rest
            if b"\n" in kept or len(kept) > _LONGEST_RECORD:
                break
    line, is_whole, _ = kept.partition(b"\n")
    return line.decode(errors="replace").strip() + ("" if is_whole or len(line) <= _LONGEST_RECORD else "…")
