"""Adds to a check the post-mortems that its reports quote."""

from collections.abc import Iterable
from dataclasses import replace

from inspector.export.markdown.report import post_mortems
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.vocabulary import Verdict
from inspector.queries.history import History
from inspector.queries.post_mortem import gather
from inspector.schema.listing import Check, CheckedRow

_MOST_POST_MORTEMS = 100  # Each takes further reading, and GitLab refuses a report of 30 MB.


def those_that_count(rows: Iterable[CheckedRow]) -> list[CheckedRow]:
    """Return the conversations that a report lists, the worst first."""
    return sorted((row for row in rows if row.counts), key=lambda row: list(Verdict).index(row.verdict))


def with_post_mortems(check: Check, history: History, redactor: Redactor, *, of_all: bool) -> Check:
    """Unless they are wanted `of_all`, a conversation that finished gets none."""
    first = those_that_count(check.conversations)[:_MOST_POST_MORTEMS]
    opened = history.open(row for row in first if of_all or row.verdict is not Verdict.FINISHED)
    reports = zip(opened, cleaned(gather(history, opened), redactor), strict=True)
    # The secrets are counted once for all, so this redactor has nothing to find or to say.
    texts = {each.key: post_mortems([report], history.now, Redactor(enabled=False)) for each, report in reports}
    rows = tuple(replace(row, post_mortem=texts.get(row.key)) for row in check.conversations)
    return replace(check, conversations=rows, secrets_replaced=redactor.count if redactor.enabled else None)
