"""Chooses the conversations that the page shows, and reads a section for each within the page's limits."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inspector.export.html.cutting import fair_limit
from inspector.export.html.evidence import Quote, evidence_of
from inspector.export.html.folds import Folded, folded
from inspector.export.html.page_changes import ChangedFile, FamilyChanges, diff_anchors, family_changes, files_of
from inspector.export.html.page_text import Passage, entries_to_show, passages_of
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.step import Step
from inspector.present import labels
from inspector.queries.families import families_in
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.post_mortem import PostMortem, gather
from inspector.queries.transcript import whole_transcripts
from inspector.rules.attention import severity
from inspector.rules.classifier import PREVIEW
from inspector.rules.timeline import TimelineRow
from inspector.schema.findings import StepError
from inspector.schema.row import Row

# These limits hold for the whole page, and its conversations share them. They keep it quick to open.
MOST_LISTED = 2_000
MOST_SECTIONS = 200
MOST_STEPS = 6_000
MOST_ENTRIES = 6_000
MOST_TIMELINE_ROWS = 4_000
MOST_ERRORS = 2_000
MOST_EDITS = 1_000
TRANSCRIPT_CHARACTERS = 2_500_000
DIFF_CHARACTERS = 1_000_000
_FEWEST_ENTRIES = 20


class Section(NamedTuple):
    """One conversation, with its secrets replaced. The report has all of its steps, rows and changes."""

    key: str
    """As it is before any secret in it is replaced."""
    report: PostMortem
    steps: Folded[Step]
    evidence: Quote | None
    errors: Sequence[StepError]
    timeline: Folded[TimelineRow]
    transcript: Folded[Passage]
    entries_left_out: int
    family: FamilyChanges
    files: Folded[ChangedFile]


def by_urgency(tree: Sequence[Row]) -> list[Row]:
    """Put the most urgent family first, keep each in its own order, and drop finished housekeeping."""
    families = (
        [top, *(each for each in below if not each.is_finished_housekeeping)] for top, *below in families_in(tree)
    )
    return [each for family in sorted(families, key=lambda family: min(map(severity, family))) for each in family]


def most_urgent(ordered: Sequence[Row], most: int) -> list[Row]:
    """Keep the first conversation and the most urgent of the others, in their order."""
    kept = {each.key for each in (*ordered[:1], *sorted(ordered[1:], key=severity)[: most - 1])}
    return [each for each in ordered if each.key in kept]


def with_previews_marked(conversation: Opened) -> Opened:
    """A step keeps only the start of its text and of its tools' input. Mark those that were cut."""

    def marked(preview: str) -> str:
        return f"{preview}…" if len(preview) >= PREVIEW else preview

    steps = []
    for step in conversation.steps:
        tools = tuple(replace(tool, input=marked(tool.input)) for tool in step.tail.tools)
        steps.append(replace(step, tail=replace(step.tail, text=marked(step.tail.text), tools=tools)))
    return conversation._replace(steps=tuple(steps))


def read_sections(history: History, chosen: Sequence[Opened], redactor: Redactor) -> dict[str, Section]:
    """Return the section of each chosen conversation by its key."""
    gathered = gather(history, chosen)
    reports, families, quotes = cleaned(
        (gathered, list(family_changes(gathered).values()), list(map(evidence_of, chosen))), redactor
    )
    most_steps = fair_limit((len(each.steps) for each in chosen), MOST_STEPS)
    most_rows = fair_limit((len(each.timeline.rows) for each in reports), MOST_TIMELINE_ROWS)
    most_errors = fair_limit((len(each.errors) for each in reports), MOST_ERRORS)
    anchors = diff_anchors(families, MOST_EDITS)
    # A conversation's share of the transcripts grows with its steps, and a short one still gets some.
    weights = {each.key: min(len(each.steps), most_steps) + 5 for each in chosen}
    all_weights = sum(weights.values())
    sections, parts_of = {}, dict(zip(weights, zip(reports, families, quotes, strict=True), strict=True))
    for key, entries in whole_transcripts(history, chosen):
        (report, family, quote), share = parts_of[key], weights[key] / all_weights
        kept, entries_left_out = entries_to_show(entries, max(_FEWEST_ENTRIES, int(MOST_ENTRIES * share)))
        passages = passages_of(kept, int(TRANSCRIPT_CHARACTERS * share), redactor)
        steps = _steps_to_show(report.conversation.steps, most_steps)
        sections[key] = Section(
            key,
            report,
            folded(steps, lambda step: step.seq),
            quote,
            report.errors[-most_errors:],
            folded(report.timeline.rows[-most_rows:], lambda row: row.seq),
            folded(passages, lambda passage: passage.step),
            entries_left_out,
            family,
            folded(files_of(family, anchors, DIFF_CHARACTERS // max(1, len(anchors))), lambda file: None, "Files"),
        )
    return sections


def _steps_to_show(steps: Sequence[Step], most: int) -> Sequence[Step]:
    """Keep the last steps, and give up to half of the room to earlier ones with a problem."""
    if len(steps) <= most:
        return steps
    problems = [step for step in steps[:-most] if labels.is_problem(step)][-(most // 2) :]
    return (*problems, *steps[len(problems) - most :])
