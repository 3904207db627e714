"""Reads everything once, for the commands that print and exit."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from inspector.discovery.plugins import plugins
from inspector.kit.feed import Depth, every_step
from inspector.model.conversation import Conversation
from inspector.model.cost import Prices
from inspector.model.detail import Detail
from inspector.model.facts import Facts
from inspector.model.problem import InspectError, Problem
from inspector.reading.inspection import Inspection
from inspector.reading.tracked import Tracked
from inspector.rules.choice import Choice, Period, choices, find
from inspector.rules.cost import step_cost

Progress = Callable[[float], None]
Send = Callable[[Facts], Facts]
"""Makes what a worker sends back of a conversation's facts: the `whole` of them, or less."""

_SLICE = 0.1
_MOST_READINGS = 3
_WORTH_FORKING = 0.1
"""Seconds of reading still to do."""


def choose(inspection: Inspection, wanted: str | None, period: Period, lock: str | None) -> None:
    """Settle `-c`, the period and `--lock`. The first and last need a glance at everything."""
    inspection.choice = Choice(period=period)
    if wanted is None and lock is None:
        return
    inspection.choice = Choice()
    tree = read_once(inspection, Depth.GLANCE)
    if wanted is None and len(tree) != 1:
        raise InspectError(f"--lock needs one conversation, and there are {len(tree)}. Add -c:{choices(tree)}")
    chosen = tree[0] if wanted is None else _find(inspection, tree, wanted)
    if lock is not None:
        inspection.owner(chosen).use_lock(os.path.realpath(lock))
    inspection.choice = Choice(chosen.key, period)


def read_once(
    inspection: Inspection, depth: Depth, progress: Progress = lambda share: None, *, send: Send | None = None
) -> Sequence[Conversation]:
    """With `send` the reading may be done by other processes, after which no step can be opened."""
    for _ in range(_MOST_READINGS):
        for _ in inspection.scan():
            pass
        feeds = list(inspection.tracked.values())
        with inspection.probe.at_leisure():
            if inspection.choice != Choice():
                _read_all(feeds, lambda share: progress(0.0), None, inspection)
                feeds = list(inspection.by_feed(inspection.tree()))
            for tracked in feeds:
                tracked.deepen(depth)
            _read_all(feeds, progress, send, inspection)
        replaced = [tracked.feed.key for tracked in inspection.tracked.values() if tracked.feed.outdated]
        if not replaced:
            break
    inspection.problems += tuple(Problem(path, "it keeps being replaced") for path in replaced)
    return inspection.tree()


def _read_all(feeds: Sequence[Tracked], progress: Progress, send: Send | None, inspection: Inspection) -> None:
    start, shared, may_share = time.process_time(), {}, send is not None
    for done, tracked in enumerate(feeds):
        left = len(feeds) - done
        if send and may_share and done and left > 1 and (time.process_time() - start) / done * left > _WORTH_FORKING:
            shared, may_share = _share(feeds, done, progress, send, inspection.prices), False
        if done in shared:
            tracked.facts = shared[done]
            continue
        while not tracked.catch_up(inspection.clock.limit(_SLICE)):
            progress((done + min((facts.progress for facts in tracked.facts), default=0.0)) / len(feeds))
        if send:
            tracked.facts = [send(facts) for facts in tracked.facts]
        progress((done + 1) / len(feeds))


def _share(
    feeds: Sequence[Tracked], done: int, progress: Progress, send: Send, prices: Prices
) -> dict[int, Sequence[Facts]]:
    from inspector.system.workers import share_out, spare_cores

    def read(at: int) -> Sequence[Facts]:
        feeds[at].catch_up()
        feeds[at].facts = [send(facts) for facts in feeds[at].facts]
        feeds[at].feed.release()  # Reusing its memory saves a tenth of the time.
        return feeds[at].facts

    def load_prices() -> None:
        for step in (step for tracked in feeds[:done] for facts in tracked.facts for step in facts.steps[:5]):
            step_cost(step, prices)

    # What goes wrong in a plug-in must be noted in this process.
    if not spare_cores() or any(each.has_opened for each in plugins()):
        return {}
    return share_out(range(done, len(feeds)), read, lambda at: progress((at + 1) / len(feeds)), load_prices)


def whole(facts: Facts) -> Facts:
    return facts


def _find(inspection: Inspection, glanced: Sequence[Conversation], wanted: str) -> Conversation:
    try:
        return find(glanced, wanted)
    except InspectError:  # A title, or a child, may be in the part of a file that a glance skips.
        return find(read_once(inspection, Depth.NEWEST), wanted)


def details_of(inspection: Inspection, conversations: Iterable[Conversation]) -> dict[str, dict[int, Detail]]:
    """Read every step in full, in one pass over each feed. The result has them by conversation and number."""
    details: dict[str, dict[int, Detail]] = defaultdict(dict)
    for tracked, own in inspection.by_feed(conversations).items():
        keys = {each.facts.id: each.key for each in own}
        for found in every_step(tracked.feed.open_texts()):
            if found and found.conversation_id in keys:
                details[keys[found.conversation_id]][found.step.seq] = found.detail
    return details
