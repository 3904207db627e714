"""The places on the page that can be linked to. A step's row in its table leads to all else that tells of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inspector.export.html.page_sections import Section
from inspector.model.judged.standing import Standing
from inspector.model.step import Step

_MOST_DIFFS = 4


class Link(NamedTuple):
    words: str
    target: str


class Links:
    """`anchors` has the id of each conversation that has a section, by its key."""

    def __init__(self, sections: Mapping[str, Section], anchors: Mapping[str, str]) -> None:
        self.anchors = anchors
        self.labels = {key: section.report.conversation.row.label for key, section in sections.items()}
        self._steps = {(key, step.seq) for key, section in sections.items() for step in section.steps.items}
        self._from_step: dict[tuple[str, int | None], list[Link]] = defaultdict(list)
        self._to_children: dict[tuple[str, int | None], list[Link]] = defaultdict(list)
        self.starts: dict[str, tuple[str, int | None]] = {}
        """For each child, its parent's key and the step that started it."""
        for key, section in sections.items():
            for whose, seq, link in self._back_links(key, section):
                self._from_step[whose, seq].append(link)
        for key, section in sections.items():
            row = section.report.conversation.row
            if row.parent_key and row.parent_key in sections:
                start = self.starts[key] = row.parent_key, _step_that_started(row.id, sections[row.parent_key])
                self._to_children[start].append(Link(row.label, anchors[key]))

    def to_step(self, key: str, seq: int | None) -> str | None:
        return f"{self.anchors[key]}-s{seq}" if (key, seq) in self._steps else None

    def to_children(self, key: str, seq: int | None) -> list[Link]:
        return self._to_children.get((key, seq), []) if seq else []

    def from_step(self, key: str, seq: int) -> list[Link]:
        by_words: dict[str, list[Link]] = defaultdict(list)
        for link in self._from_step.get((key, seq), ()):
            by_words[link.words].append(link)
        return [link for own in by_words.values() for link in own[: _MOST_DIFFS if own[0].words == "diff" else 1]]

    def _back_links(self, key: str, section: Section) -> Iterator[tuple[str, int | None, Link]]:
        anchor, row = self.anchors[key], section.report.conversation.row
        yield key, row.step, Link("verdict", anchor)
        yield from ((key, each.step, Link("warning", f"{anchor}-w{at}")) for at, each in enumerate(row.warnings))
        yield from ((key, each.step, Link("error", f"{anchor}-e{at}")) for at, each in enumerate(section.errors))
        for each in section.transcript.items:
            yield from ((key, each.step, Link("transcript", f"{anchor}-t{each.step}")),) if each.starts_step else ()
        for bar in section.timeline.items:
            is_a_call = isinstance(bar.subject, Step)
            yield from ((key, bar.seq, Link("timeline", f"{anchor}-b{bar.seq}")),) if is_a_call else ()
        for diff in (diff for file in section.files.items for diff in file.diffs if diff.pieces is not None):
            yield diff.change.key, diff.change.seq, Link("diff", diff.anchor)


def _step_that_started(child: str, parent: Section) -> int | None:
    """Some captures know a child by the tool call's id. Otherwise the times tell."""
    steps = parent.report.conversation.steps
    by_id = (step.seq for step in steps if any(tool.id == child for tool in step.tail.tools))
    rows = parent.report.timeline.rows
    by_time = (row.seq for row in rows if isinstance(row.subject, Standing) and row.subject.id == child)
    return next(by_id, None) or next(by_time, None)
