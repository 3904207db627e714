"""What a report for CI says about one `check`, whatever the report's format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from inspector.export.redaction.secrets import replaced_in_words
from inspector.model.conversation import Conversation
from inspector.model.facts import Evidence
from inspector.model.problem import Problem
from inspector.model.vocabulary import EXIT_CODES, Verdict
from inspector.present import labels
from inspector.present.standing import cautions
from inspector.present.text import one_line
from inspector.rules.time_spent import time_spent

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


def of_conversations(conversations: Sequence[Conversation], post_mortems: Iterable[str]) -> Iterator[Outcome]:
    """Yield an outcome for each, under a name of its own: GitLab shows only the first test case of each name."""
    titles = [one_line(each.lineage.title) for each in conversations]
    title_counts, name_counts = Counter(titles), Counter[str]()
    for conversation, title, post_mortem in zip(conversations, titles, post_mortems, strict=True):
        name = title if title_counts[title] == 1 else f"{title} ({one_line(conversation.facts.id)})"
        name_counts[name] += 1
        if name_counts[name] > 1:
            name = f"{name} #{name_counts[name]}"
        yield _of_conversation(conversation, name)._replace(post_mortem=post_mortem)


def _of_conversation(conversation: Conversation, name: str) -> Outcome:
    judgement, source = conversation.judgement, conversation.facts.source
    if judgement is None:
        return Outcome(name, Result.ERROR, "not read", "Time ran out before it was read.", source)
    advice = (
        judgement.advice and one_line(judgement.advice, _LONGEST_SENTENCE),
        judgement.resume and labels.resume_line(conversation, judgement.resume),
        judgement.evidence and f"Evidence: {labels.evidence(judgement.evidence)}",
    )
    return Outcome(
        name,
        Result.PASSED if judgement.verdict is Verdict.FINISHED else Result.FAILED,
        f"{judgement.verdict} ({labels.words(judgement.cause)})" if judgement.cause else str(judgement.verdict),
        one_line(judgement.message, _LONGEST_SENTENCE),
        source,
        tuple(each for each in advice if each),
        tuple(one_line(each, _LONGEST_SENTENCE) for each in cautions(conversation)),
        judgement.evidence,
        time_spent(conversation.steps).total,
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
