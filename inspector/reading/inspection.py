"""Every feed under some places, and the tree of conversations that they make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from inspector.kit.feed import Feed, Place, StepReader
from inspector.model.conversation import Conversation
from inspector.model.cost import Prices
from inspector.model.problem import Problem
from inspector.model.vocabulary import EXIT_USAGE
from inspector.present.sentences import WORDING
from inspector.reading.tracked import Tracked
from inspector.rules.choice import Choice
from inspector.rules.cost import CostCache, no_prices
from inspector.rules.short_ids import short_ids
from inspector.rules.tree import build_tree, exit_code
from inspector.rules.verdict import STALLED_AFTER
from inspector.system.clock import Clock
from inspector.system.probe import Probe

_AGEING = 0.5
"""Seconds for which the verdict on a running conversation stands, though its ages go up."""


class Inspection:
    def __init__(
        self,
        places: Sequence[Place],
        probe: Probe | None = None,
        stalled_after: float = STALLED_AFTER,
        clock: Clock | None = None,
    ) -> None:
        self.places, self.clock = places, clock or Clock()
        self.probe = probe or Probe()
        self.choice = Choice()
        self.prices: Prices = no_prices
        self._costs: CostCache | None = None
        self.tracked: dict[str, Tracked] = {}
        self.problems: tuple[Problem, ...] = ()
        self.stalled_after = stalled_after
        self._judged: dict[str, Conversation] = {}
        self._aged_at = 0.0
        self._short_ids: Mapping[str, str] = {}
        self._named_twice: set[str] = set()
        """Feeds that several paths lead to, for which no one step is meant."""
        self._owners: dict[str, Tracked] = {}

    def use_prices(self, prices: Prices) -> None:
        """Have every conversation get a cost from now on."""
        self.prices, self._costs, self._judged = prices, CostCache(prices), {}

    def scan(self) -> Iterator[Tracked | None]:
        """Bring the set of feeds up to date. Yield each new one, and None where the caller may pause."""
        present: dict[str, Feed] = {}
        problems = []
        for found in chain.from_iterable(place.scan() for place in self.places):
            if isinstance(found, Problem):
                problems.append(found)
            elif found is None:
                yield None
            elif found.key in present and found.precedence <= present[found.key].precedence:
                self._named_twice.add(found.key)
            else:
                present[found.key] = found
                if found.key not in self.tracked:
                    yield self._track(found)
        for key in self.tracked.keys() - present.keys():
            del self.tracked[key]
        yield from (self._track(feed) for key, feed in present.items() if self.tracked[key].feed is not feed)
        self.problems = tuple(dict.fromkeys(problems))

    def tree(self) -> Sequence[Conversation]:
        """Return the chosen conversations, judged as of now."""
        owned = [(facts, tracked) for tracked in self.tracked.values() for facts in tracked.facts]
        for at, (facts, tracked) in enumerate(owned):
            if facts.pointed_at is not None and tracked.feed.key in self._named_twice:
                owned[at] = facts._replace(pointed_at=None), tracked
        self._owners = {facts.key: tracked for facts, tracked in owned}
        if abs((now := self.clock.now()) - self._aged_at) >= _AGEING:
            self._aged_at, self._judged = now, {key: each for key, each in self._judged.items() if not each.running}
        cost_of = self._costs.cost if self._costs else lambda facts: None
        tree = build_tree((facts for facts, _ in owned), WORDING, now, self.stalled_after, self._judged, cost_of)
        self._judged = {each.key: each for each in tree}
        return self.choice.apply(tree)

    def exit_code(self, tree: Sequence[Conversation], *, strict: bool) -> int:
        """What could not be read may have failed, so it is no success, and no proof that there was no output."""
        code = exit_code(tree, strict=strict)
        return EXIT_USAGE if self.problems and not (tree and code) else code

    def short_ids(self) -> Mapping[str, str]:
        """Return a short form of every id, which is unique even among those that were not chosen."""
        ids = frozenset(each.facts.id for each in self._judged.values())
        if ids != self._short_ids.keys():
            self._short_ids = short_ids(ids)
        return self._short_ids

    def by_feed(self, conversations: Iterable[Conversation]) -> dict[Tracked, list[Conversation]]:
        feeds = defaultdict(list)
        for each in conversations:
            feeds[self.owner(each)].append(each)
        return feeds

    def owner(self, conversation: Conversation) -> Tracked:
        """Return the feed of a conversation that was in the last tree."""
        return self._owners[conversation.key]

    def open_step(self, conversation: Conversation, seq: int, *, bounded: bool) -> StepReader:
        return self.owner(conversation).feed.open_step(conversation.facts.id, seq, bounded)

    def _track(self, feed: Feed) -> Tracked:
        tracked = self.tracked[feed.key] = Tracked(feed, self.probe, self.clock)
        return tracked
