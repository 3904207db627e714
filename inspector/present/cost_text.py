"""Cost, waste, context and limits in words."""

from dataclasses import astuple

from inspector.model.cost import Basis, Cost, CostSplit
from inspector.present import units
from inspector.present.text import one_line
from inspector.schema.amounts import Limit
from inspector.schema.row import Context
from inspector.schema.totals import Waste

_WASTE = (("failed attempt", "on"), ("killed step", "on"), ("repeated step", "in loops, on"))


def money(cost: Cost | None) -> str:
    """`~` marks an estimate, and `≥` a sum that leaves out steps which have no price."""
    if cost is None or cost.usd is None:
        return units.UNKNOWN
    sign = "≥" if cost.unpriced_steps else "" if cost.basis is Basis.RECORDED else "~"
    return f"{sign}{dollars(cost.usd)}"


def dollars(usd: float) -> str:
    if 0 < usd < 0.0095:
        return f"${usd:.3f}" if usd >= 0.001 else f"${max(usd, 0.0001):.4f}"
    return f"${usd:,.2f}" if usd < 999.995 else f"${usd:,.0f}"


def cost_in_words(cost: Cost | None, reported_usd: float | None = None) -> str:
    bases = {
        Basis.RECORDED: "as recorded",
        Basis.ESTIMATED: "at API list prices",
        Basis.MIXED: "partly recorded and partly at API list prices",
    }
    parts = [f"{money(cost)} {bases[cost.basis]}" if cost and cost.basis else "unknown"]
    if cost and cost.unpriced_steps:
        parts.append(f"{units.plural(cost.unpriced_steps, 'step')} unpriced")
    if reported_usd is not None:
        parts.append(f"the harness reports {dollars(reported_usd)}")
    return ", ".join(parts)


def change_in_dollars(usd: float) -> str:
    return f"{'-' if usd < 0 else '+'}{dollars(abs(usd))}"


def split_in_words(split: CostSplit) -> str:
    parts = zip(astuple(split), ("input", "cache reads", "cache writes", "output", "other"), strict=False)
    return ", ".join(f"{dollars(usd)} {name}" for usd, name in parts if usd) if split.prompts or split.output else ""


def waste_in_words(waste: Waste) -> list[str]:
    parts = []
    for wasted, (noun, link) in zip(waste.parts, _WASTE, strict=True):
        if wasted.count and wasted.tokens.total:
            spent = f"{units.count(wasted.tokens.total)} tokens" if wasted.cost.usd is None else money(wasted.cost)
            parts.append(f"{spent} {link} {units.plural(wasted.count, noun)}")
        elif wasted.count:
            parts.append(f"{units.plural(wasted.count, noun)} with no recorded tokens")
    return parts


def context_in_words(context: Context) -> str:
    window = f" of {units.count(context.window)} ({context.share:.0%})" if context.share else ""
    return f"{units.count(context.prompt)}{window}"


def limit_in_words(limit: Limit, now: float) -> str:
    used = "in use" if limit.used is None else f"{limit.used:.0%} used"
    if limit.resets_at is None:
        return f"{one_line(limit.name, 30)} limit {used}"
    resets_at = limit.resets_at.timestamp()
    resets = "resets" if resets_at > now else "was reset"
    return f"{one_line(limit.name, 30)} limit {used}, {resets} {units.clock_time(resets_at, now)}"
