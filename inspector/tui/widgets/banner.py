"""The verdict and the advice, above the steps."""

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.present import labels, units
from inspector.present.cost_text import limit_in_words, money
from inspector.present.spans import Line, Span, Tone, joined, packed
from inspector.present.standing import state_glyph
from inspector.present.text import one_line
from inspector.schema.row import Row
from inspector.tui.widgets import charts
from inspector.tui.widgets.line_widget import LineWidget
from inspector.tui.widgets.styling import clipped, styled, wrapped

_NOTHING_YET = "No conversations here yet. They will appear by themselves as soon as a run starts."
_TROUBLE_BELOW = "below it in trouble"
_TO_LOOK_AROUND = "To see what that looks like, quit and run: yog-inspect --demo"


class Banner(LineWidget):
    _name_and_goal: Line = ()
    _aside: Line = ()
    _lines: tuple[Text, ...] = ()
    _shape: tuple[object, ...] = ()
    _height = 0

    def show(self, snapshot: Snapshot, cells: int, most_lines: int, aside: Line) -> int:
        """Return the height needed. It never shrinks for one conversation, so that the steps below stay put."""
        conversation, cells = snapshot.shown, max(4, cells - 2)
        self._aside, self._name_and_goal = aside, ()
        if conversation is None:
            notes = ("Reading…",) if snapshot.progress < 1 else (_NOTHING_YET, _TO_LOOK_AROUND)
            lines = [line for note in (*notes, *snapshot.notices) for line in _wrap(note, Tone.PLAIN, cells)]
        else:
            goal = [Span(one_line(conversation.goal), Tone.DIM)] if conversation.goal else []
            self._name_and_goal = joined(([Span(labels.full_name(conversation), Tone.STRONG)], goal))
            lines = _verdict(conversation, snapshot, cells, most_lines)
        shape = conversation and conversation.key, cells, most_lines
        self._height = max(len(lines) + 1, self._height if shape == self._shape else 0)
        self._lines, self._shape = tuple(lines), shape
        self.repaint()
        return self._height

    def line(self, y: int) -> Text:
        if y == 0:
            return self.title_rule(styled(self._name_and_goal), self._aside)
        return Text.assemble(" ", *self._lines[y - 1 : y])


def _wrap(note: str, tone: Tone, cells: int) -> list[Text]:
    return wrapped(styled([Span(one_line(note, 1000), tone)]), cells)


def _verdict(conversation: Row, snapshot: Snapshot, cells: int, most: int) -> list[Text]:
    """Fit the verdict in `most` lines, leaving out first the charts and then the advice."""
    glyph, below, cells = state_glyph(conversation), conversation.trouble_below, cells - 2
    keys = ": n goes there, e lists errors" if snapshot.opened else ""
    notes = (
        (conversation.message, glyph.tone if conversation.is_trouble else Tone.PLAIN),
        (below and f"{units.plural(below, 'conversation')} {_TROUBLE_BELOW}{keys}.", Tone.BAD),
        *((warning.message, Tone.WARN) for warning in conversation.warnings),
        (conversation.advice, Tone.PLAIN),
    )
    lines = [line for note, tone in notes if note for line in _wrap(note, tone, cells)]
    if conversation.resume:
        command = clipped(styled([Span(labels.resume_line(conversation), Tone.ACCENT)]), cells - 10)
        lines.append(command.append("  r copies", Tone.DIM))
    if len(lines) > most:
        lines[most - 1].rstrip()
        lines[most - 1 :] = [clipped(lines[most - 1].append(" …", Tone.PLAIN), cells)]
    else:
        lines += _charts(conversation, snapshot, cells, min(2 if most > 5 else 1, most - len(lines)))
    return [Text.assemble((" " if at else glyph.text, glyph.tone), " ", line) for at, line in enumerate(lines)]


def _cost(conversation: Row) -> list[Span]:
    own, subtree = conversation.cost, conversation.subtree_cost
    line = [Span("cost ", Tone.DIM), Span(money(own))] if own and own.usd is not None else []
    if subtree and subtree.usd is not None and money(subtree) != money(own):
        return joined((line, [Span(money(subtree)), Span(" with those below", Tone.DIM)]), ", ")
    return line


def _charts(conversation: Row, snapshot: Snapshot, cells: int, most: int) -> list[Text]:
    steps, tokens, time = snapshot.steps, conversation.tokens, snapshot.time_spent
    skipped = labels.skipped_records((conversation.skipped_records,))
    limits = conversation.limits
    if (len(steps) < 2 and not (skipped or limits or _cost(conversation))) or conversation.step_count is None:
        return []
    for with_legend in (True, False):
        parts = (
            [Span(skipped, Tone.WARN)] if skipped else [],
            charts.outcomes(steps, max(4, cells // 5)) if steps else [],
            _cost(conversation),
            charts.context(steps, conversation.context, max(4, cells // 8)) if snapshot.steps_progress == 1 else [],
            [Span(units.count(tokens.total)), Span(" tokens", Tone.DIM)] if tokens.total is not None else [],
            charts.time_bar(time, max(4, cells // 10), with_legend=with_legend),
            [Span("; ".join(limit_in_words(each, snapshot.now) for each in limits), Tone.DIM)] if limits else [],
        )
        if len(lines := packed(parts, cells, "   ")) <= most:
            break
    return [clipped(styled(line), cells) for line in lines[:most]]
