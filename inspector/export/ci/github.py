"""The outcomes of `check` as GitHub Actions takes them: annotations, and a step summary in Markdown."""

from collections.abc import Iterator, Sequence

from inspector.export.ci.outcomes import Outcome, Result, secrets_note
from inspector.export.markdown.syntax import table
from inspector.present import labels, units

SUMMARY_LIMIT = 1 << 20
"""GitHub drops the whole summary of a step if it has more bytes than this."""
_MOST_ROWS = 100
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGE)
_PROPERTY_ESCAPES = str.maketrans(_IN_MESSAGE | {":": "%3A", ",": "%2C"})


def annotations(outcomes: Sequence[Outcome], checkout: str | None) -> Iterator[str]:
    """Yield workflow commands, without their opening `::`. Evidence is linked only if it lies in the checkout."""
    for each in outcomes:
        if each.result is not Result.PASSED:
            properties = {"title": f"{each.name}: {each.kind}"}
            if checkout and each.evidence and each.evidence.path.startswith(f"{checkout}/"):
                properties["file"] = labels.command(each.evidence.path.removeprefix(f"{checkout}/"))
                if each.evidence.line:
                    properties["line"] = str(each.evidence.line)
            yield _command("error", properties, "\n".join((each.message, *each.advice)))
        for warning in each.warnings:
            yield _command("warning", {"title": each.name}, warning)


def _command(name: str, properties: dict[str, str], message: str) -> str:
    listed = ",".join(f"{key}={value.translate(_PROPERTY_ESCAPES)}" for key, value in properties.items())
    return f"{name} {listed}::{message.translate(_MESSAGE_ESCAPES)}"


def step_summary(outcomes: Sequence[Outcome], code: int, secrets_replaced: int | None, room: int) -> str:
    """Return a table of the outcomes, and as many whole post-mortems as fit in `room` bytes.

    The result is empty if not even its heading fits.
    """
    failures = sum(each.result is not Result.PASSED for each in outcomes)
    heading = f"# yog-inspect check: {len(outcomes) - failures:,} passed, {failures:,} did not (exit {code})"
    rows = [(each.name, each.kind, each.message) for each in outcomes[:_MOST_ROWS]]
    parts = [table(("Name", "Outcome", "Why"), rows), *(each.post_mortem for each in outcomes if each.post_mortem)]
    left_out = f"Not all of the {units.plural(len(outcomes), 'outcome')} fit here. `yog-inspect show` prints any run."
    note = secrets_note(secrets_replaced)

    room -= len(_joined(heading, left_out, note).encode())
    if room < 0:
        return ""
    kept = []
    for part in parts:
        if (size := len(_joined(part).encode())) <= room:
            kept.append(part)
            room -= size
    is_whole = len(kept) == len(parts) and len(rows) == len(outcomes)
    return _joined(heading, *kept, "" if is_whole else left_out, note)


def _joined(*blocks: str) -> str:
    """Each block gets a line break before it too, since an earlier writer may have left a line unfinished."""
    return "".join(f"\n{block}\n" for block in blocks if block)
