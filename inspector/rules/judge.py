"""Arranges conversations into families and judges each member. Parents come before their children."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inspector.model.cost import Prices
from inspector.model.judged.assessment import Assessment, Sighting
from inspector.model.judged.lineage import Lineage
from inspector.model.judged.standing import key_of
from inspector.rules.attention import attention_of, is_pressing
from inspector.rules.cost import add_costs, no_prices
from inspector.rules.remedy import doubts_about, remedy_for
from inspector.rules.signs import lack_of_a_grade, signs_now, unfinished_children
from inspector.rules.steps_view import view_steps
from inspector.rules.tally import cost_of_digest
from inspector.rules.verdict import STALLED_AFTER, Circumstances, decide


class Member(NamedTuple):
    """A conversation in its family, with its parent's position there and its own index among that parent's children."""

    sighting: Sighting
    above: int | None = None
    birth_order: int = 0


Family = list[Member]


def judge_all(
    sightings: Iterable[Sighting], now: float, stalled_after: float = STALLED_AFTER, prices: Prices = no_prices
) -> list[Assessment]:
    return [each for family in arrange(sightings) for each in judge(family, now, stalled_after, prices)]


def arrange(sightings: Iterable[Sighting]) -> list[Family]:
    """Return the families in order of birth, each with its members depth first."""
    ordered = sorted(sightings, key=_birth)
    first: dict[tuple[str, str], int] = {}
    for at, each in enumerate(ordered):
        first.setdefault((each.digest.facts.scope, each.digest.facts.id), at)
    children: dict[int | None, list[int]] = defaultdict(list)
    for at, each in enumerate(ordered):
        facts = each.digest.facts
        children[None if facts.parent is None else first.get((facts.scope, facts.parent))].append(at)
    families, seen = [], set()
    # Damaged ids can form a loop with no root. Its members come last, and the first of them stands as one.
    for root in (*children[None], *range(len(ordered))):
        if root in seen:
            continue
        family: Family = []
        stack: list[tuple[int, int | None, int]] = [(root, None, 0)]
        while stack:
            at, above, index = stack.pop()
            if at not in seen:
                seen.add(at)
                if at in children:
                    stack += reversed([(child, len(family), index) for index, child in enumerate(children[at])])
                family.append(Member(ordered[at], above, index))
        families.append(family)
    return families


def _birth(sighting: Sighting) -> tuple[float, str, str]:
    facts = sighting.digest.facts
    return facts.born, facts.id, facts.path


def judge(family: Family, now: float, stalled_after: float, prices: Prices) -> list[Assessment]:
    """Judge a family as of now."""
    if len(family) == 1:
        return [_assess(family[0], None, Circumstances(now, stalled_after), prices)]
    heard_below = _last_heard_below(family)
    judged: list[Assessment] = []
    for at, member in enumerate(family):
        parent = None if member.above is None else judged[member.above]
        circumstances = Circumstances(now, stalled_after, bool(parent and parent.running), heard_below.get(at))
        judged.append(_assess(member, parent, circumstances, prices))
    below: dict[int | None, list[Assessment]] = defaultdict(list)
    for at in reversed(range(len(family))):
        if at in below:
            judged[at] = _with_children(judged[at], below.pop(at)[::-1], now)
        below[family[at].above].append(judged[at])
    return judged


def _assess(member: Member, parent: Assessment | None, circumstances: Circumstances, prices: Prices) -> Assessment:
    digest, driver = member.sighting.digest, member.sighting.driver
    facts = digest.facts
    newest, state, state_doubt = view_steps(facts, digest.newest, driver)
    decision = decide(facts, driver, newest, circumstances)
    doubts = doubts_about(decision, facts, driver, state_doubt)
    name, housekeeping = facts.name, facts.housekeeping
    if parent and not name and (given := parent.facts.told_of.get(facts.id)):
        name, housekeeping = given, False
    label = name or facts.alias or facts.id
    signs = signs_now(digest, newest, decision.verdict, circumstances.now) if digest.signs and not housekeeping else ()
    if facts.last_turn.runner_error:
        signs = (*lack_of_a_grade(facts, decision.verdict), *signs)
    cost = cost_of_digest(digest, prices)
    assessment = Assessment(
        digest=digest,
        driver=driver,
        newest=newest,
        lineage=Lineage(key_of(facts.path, facts.id), facts.path, label, parent and parent.lineage, member.birth_order),
        id=facts.id,
        name=name,
        label=label,
        source=facts.source,
        project=facts.project,
        branch=facts.branch or None,
        models=digest.models,
        housekeeping=housekeeping,
        state=state,
        state_doubt=state_doubt,
        verdict=decision.verdict,
        cause=decision.cause,
        evidence=decision.evidence,
        doubts=doubts,
        certain=not doubts,
        remedy=remedy_for(decision, facts, driver, newest),
        signs=signs,
        attention=None,
        needs_you=False,
        pid=driver.pid,
        path=facts.path,
        parent_told=parent is not None and (facts.returned or facts.id in parent.facts.told_of),
        trouble_below=0,
        cost=cost,
        subtree_cost=cost,
    )
    return _with_attention(assessment, circumstances.now)


def _with_children(parent: Assessment, children: Sequence[Assessment], now: float) -> Assessment:
    left = unfinished_children(parent, children)
    parent = replace(
        parent,
        trouble_below=sum(each.trouble_below + each.needs_attention for each in children),
        subtree_cost=add_costs([parent.cost, *(each.subtree_cost for each in children)]),
        signs=(*parent.signs, left) if left else parent.signs,
    )
    return _with_attention(parent, now)


def _with_attention(assessment: Assessment, now: float) -> Assessment:
    attention = attention_of(assessment)
    if attention == assessment.attention:
        return assessment
    return replace(assessment, attention=attention, needs_you=is_pressing(attention, assessment, now))


def _last_heard_below(family: Family) -> dict[int, float]:
    """Return the latest activity of any running descendant, by each parent's position."""
    heard_below: dict[int, float] = {}
    for at in reversed(range(len(family))):
        sighting, above, _ = family[at]
        heard = max(heard_below.get(at, 0.0), sighting.driver.active_at or 0.0)
        if above is not None and heard:
            heard_below[above] = max(heard, heard_below.get(above, 0.0))
    return heard_below
