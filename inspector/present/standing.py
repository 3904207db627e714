"""How a conversation stands, in a word, in a line, and rolled up over many."""

from collections import Counter
from collections.abc import Iterable, Sequence

from inspector.model.judged.standing import Standing
from inspector.model.vocabulary import Cause, Verdict
from inspector.model.warning import WarningKind
from inspector.present import labels, units
from inspector.present.sentences import process_place
from inspector.present.spans import Span, Tone, joined
from inspector.present.text import one_line
from inspector.present.warning_text import WARNINGS
from inspector.rules.attention import UNREACHABLE, YOUR_TURN, severity
from inspector.schema.row import Row


def state_glyph(conversation: Standing) -> Span:
    if conversation.attention == YOUR_TURN:
        return Span("◇", Tone.ACCENT)
    if conversation.cause is Cause.BY_OPERATOR:
        return Span("■", Tone.DIM)
    glyph = labels.verdict_glyph(conversation)
    if conversation.attention and glyph.tone in (Tone.GOOD, Tone.LIVE):
        return Span(glyph.text if conversation.running else "!", Tone.WARN)
    return glyph


def state_word(conversation: Standing) -> Span:
    """Return why it needs attention, or else its verdict."""
    attention, tone = conversation.attention, state_glyph(conversation).tone
    if attention:
        word = WARNINGS[attention].word if attention in WARNINGS else labels.words(attention)
        return Span(word if conversation.certain or len(word) > 10 else f"{word}?", tone)
    is_stopped = conversation.cause is Cause.BY_OPERATOR
    return Span("interrupted" if is_stopped else labels.verdict_word(conversation).text, tone)


def reason(row: Row) -> list[Span]:
    """Return a row's `brief` with its tones."""
    return reason_line(row, one_line(row.gist), process_place(row.pid, row.terminal, row.pane))


def reason_line(run: Standing, gist: str, process: str) -> list[Span]:
    """Put the cause before the gist, and after it the process and the trouble below."""
    cause, tone = run.cause, Tone.PLAIN
    if run.verdict is Verdict.FAILED:
        tone = Tone.BAD
    elif cause is Cause.RETRYING:
        tone = Tone.WARN
    elif cause is None and run.attention is None:
        tone = Tone.DIM
    # These causes are the state's own word.
    is_shown = not run.running and cause not in (Cause.QUESTION, Cause.APPROVAL)
    lead = [Span(labels.words(cause), state_glyph(run).tone)] if cause and is_shown else []
    place = [Span(process, Tone.DIM)] if run.attention and process else []
    return joined((lead, [Span(gist, tone)] if gist else [], place, labels.trouble_below(run)))


def roll_up(tree: Iterable[Standing]) -> list[list[Span]]:
    """Count those that need attention by reason and cause, the most urgent first, as in "5 failed: auth"."""
    groups: dict[Span, Counter[str]] = {}
    for each in sorted((each for each in tree if each.attention), key=severity):
        word, cause = state_word(each), each.cause
        named = labels.words(cause) if cause and each.attention == each.verdict else ""
        groups.setdefault(word._replace(text=word.text.removesuffix("?")), Counter())[named] += 1
    return [
        [Span(_counted(causes.total(), word), tone), Span(_causes(causes))] for (word, tone), causes in groups.items()
    ]


def _counted(count: int, word: str) -> str:
    is_noun = word in (Cause.QUESTION, Cause.APPROVAL, WarningKind.LOOP)
    return units.plural(count, word) if is_noun else f"{count:,} {word}"


def _causes(causes: Counter[str]) -> str:
    if len(causes) > 1:
        return ": " + ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
    (cause,) = causes
    return f": {cause}" if cause else ""


def roll_up_of_now(tree: Sequence[Standing]) -> list[list[Span]]:
    """Count those that need you by reason and cause, and then the older trouble."""
    older = sum(each.needs_attention and not each.needs_you for each in tree)
    rest = [[Span(f"{older:,} went wrong over a day ago", Tone.DIM)]] if older else []
    return [*roll_up(each for each in tree if each.needs_you), *rest]


def in_need(count: int, of: str) -> str:
    return f"{count:,} {'needs' if count == 1 else 'need'} {of}"


def headcount(tree: Sequence[Standing], *, of_now: bool = False) -> list[list[Span]]:
    """A report counts all that need attention, and a list `of_now` only those that need you."""
    running = sum(each.running for each in tree)
    troubled = sum(each.needs_you if of_now else each.needs_attention for each in tree)
    return [
        [Span(f"{running:,} running", Tone.LIVE)] if running else [],
        [Span(in_need(troubled, "you" if of_now else "attention"), Tone.WARN)] if troubled else [],
        [Span(units.plural(sum(each.attention != UNREACHABLE for each in tree), "conversation"), Tone.DIM)],
    ]
