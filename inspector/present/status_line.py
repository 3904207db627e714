"""One short line for tmux, a prompt or a bar. Names keep only what none of those could act on."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inspector.present import units
from inspector.present.cost_text import dollars, money
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.standing import in_need
from inspector.present.text import bare_words
from inspector.present.warning_text import WARNINGS
from inspector.rules.signs import NEARLY_FULL
from inspector.schema.row import Row
from inspector.schema.status import Status


class Told(NamedTuple):
    """What Claude Code tells its status line. Shares run from 0 to 1."""

    usd: float | None
    context: float | None
    windows: Mapping[str, tuple[float, float | None]]
    """Each plan window's share that is used, and when it resets."""


def status_line(status: Status) -> Line:
    names = ", ".join(bare_words(name, 24) for name in status.names)
    more = f" +{unnamed:,}" if (unnamed := status.need_you - len(status.names)) else ""
    parts = (
        [Span(f"{in_need(status.need_you, 'you')}: {names}{more}", Tone.WARN)] if status.need_you else [],
        [Span(f"{status.running:,} running", Tone.LIVE if status.running else Tone.DIM)],
        [Span(f"{money(status.cost)} today")] if status.cost.usd is not None else [],
        [] if status.is_whole else [Span("not all read", Tone.DIM)],
    )
    return joined(parts)


def session_line(own: Row | None, told: Told, others: Status, now: float) -> Line:
    return joined(_session_parts(own, told, others, now)) or [Span("nothing needs you", Tone.DIM)]


def _session_parts(own: Row | None, told: Told, others: Status, now: float) -> Iterator[Line]:
    cost = own.subtree_cost if own else None
    if told.usd and (cost is None or cost.unpriced_steps or told.usd > (cost.usd or 0.0)):
        yield [Span(dollars(told.usd))]
    elif cost and cost.usd is not None:
        yield [Span(money(cost))]
    if told.context is not None:
        yield _share("context", told.context)
    elif own and own.context.prompt:
        yield [Span(f"context {units.count(own.context.prompt)}")]
    for name, (used, resets_at) in told.windows.items():
        left = f" ({units.age(now, resets_at)} left)" if resets_at and resets_at > now else ""
        yield [*_share(name, used), Span(left, Tone.DIM)]
    yield from ([Span(f"! {WARNINGS[each.kind].word}", Tone.WARN)] for each in (own.warnings if own else ()))
    if others.need_you:
        yield [Span(f"{others.need_you:,} {'other needs' if others.need_you == 1 else 'others need'} you", Tone.WARN)]


def _share(name: str, share: float) -> Line:
    return [Span(f"{name} {share:.0%}", Tone.WARN if share >= NEARLY_FULL else Tone.PLAIN)]
