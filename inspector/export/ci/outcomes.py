"""What a report for CI says about one `check`, whatever the report's format."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from inspector.export.redaction.secrets import replaced_in_words
from inspector.model.facts import Evidence
from inspector.model.problem import Problem
from inspector.model.vocabulary import EXIT_CODES, Verdict
from inspector.present import labels
from inspector.present.text import one_line, safe
from inspector.schema.listing import CheckedRow

_LONGEST_SENTENCE = 1000


class Result(Enum):
    PASSED = auto()
    FAILED = auto()
    ERROR = auto()
    """The check itself went wrong, as when a file cannot be read."""


class Outcome(NamedTuple):
    """One conversation that counts, or another reason for the exit code. All its text is safe to print."""

    name: str
    result: Result
    kind: str
    message: str
    group: str = "check"
    advice: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    evidence: Evidence | None = None
    seconds: float | None = None
    post_mortem: str = ""


def of_conversations(rows: Sequence[CheckedRow]) -> Iterator[Outcome]:
    """Yield an outcome for each, under a name of its own: GitLab shows only the first test case of each name."""
    titles = list(map(labels.full_name, rows))
    title_counts, name_counts = Counter(titles), Counter[str]()
    for row, title in zip(rows, titles, strict=True):
        name = title if title_counts[title] == 1 else f"{title} ({one_line(row.id)})"
        name_counts[name] += 1
        yield _of_conversation(row, name if name_counts[name] == 1 else f"{name} #{name_counts[name]}")


def _of_conversation(row: CheckedRow, name: str) -> Outcome:
    advice = (
        row.advice and one_line(row.advice, _LONGEST_SENTENCE),
        row.resume and labels.resume_line(row),
        row.evidence and f"Evidence: {labels.evidence(row.evidence)}",
    )
    return Outcome(
        name,
        Result.PASSED if row.verdict is Verdict.FINISHED else Result.FAILED,
        f"{row.verdict} ({labels.words(row.cause)})" if row.cause else str(row.verdict),
        one_line(row.message, _LONGEST_SENTENCE),
        one_line(row.source),
        tuple(each for each in advice if each),
        tuple(one_line(each.message, _LONGEST_SENTENCE) for each in row.warnings),
        row.evidence,
        row.busy_seconds,
        safe(row.post_mortem or ""),
    )


def of_problem(problem: Problem) -> Outcome:
    return Outcome(labels.command(problem.path), Result.ERROR, "unreadable", one_line(problem.cause))


def of_refusal(refusal: str) -> Outcome:
    """Return the outcome of `--fail-on` or `--max-cost`. Two may refuse at once, so the sentence is also the name."""
    return Outcome(refusal, Result.FAILED, "refused", refusal)


def of_error(message: str) -> Outcome:
    """Return the outcome of a check that ended before it had any verdict."""
    return Outcome("yog-inspect check", Result.ERROR, "no verdict", one_line(message, _LONGEST_SENTENCE))


def of_exit_code(code: int) -> Outcome:
    """Return the outcome that explains an exit code for which no conversation answers."""
    reasons = {
        EXIT_CODES[Verdict.EMPTY]: "No conversations, so no model output.",
        EXIT_CODES[Verdict.RUNNING]: "Time ran out while something was still running.",
    }
    return Outcome("yog-inspect check", Result.FAILED, f"exit {code}", reasons.get(code, "The check did not pass."))


def secrets_note(count: int | None) -> str:
    """Return the sentence that says how many secrets were replaced, or nothing if none was."""
    if not count:
        return ""
    return f"{replaced_in_words(count)}. Others may remain."
