"""The conversations under some places, judged as of now. Every query starts from here."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from inspector.model.cost import Prices
from inspector.model.frozen import Frozen
from inspector.model.judged.assessment import Assessment, Sighting
from inspector.model.judged.standing import Standing, key_of
from inspector.model.problem import InspectError
from inspector.model.step import UNNUMBERED
from inspector.present.rows import row_of, without_amounts
from inspector.queries.filter import EVERYTHING, Filter
from inspector.queries.naming import choices, find
from inspector.queries.opened import Opened
from inspector.reading.inspection import Inspection
from inspector.reading.once import Progress, read_digests, read_steps, silently
from inspector.reading.tracked import Steps, Tracked
from inspector.rules.cost import no_prices
from inspector.rules.doubles.kept_copies import without_needless_copies
from inspector.rules.doubles.trials import with_each_trial_once
from inspector.rules.exit_code import exit_code
from inspector.rules.judge import Family, arrange, judge
from inspector.rules.short_ids import file_mark, short_ids
from inspector.rules.verdict import STALLED_AFTER
from inspector.schema.row import Row

_Keyed = TypeVar("_Keyed", Assessment, Opened, Row)
_AGEING_WHILE_RUNNING, _AGEING_WITH_WARNINGS = 0.5, 15.0
"""Seconds for which a family's judgement stands while its files do, although its ages go up or its limits reset."""


class _Source(Frozen, frozen=True):
    """A feed as it was when its conversations were last judged. While it is watched, it goes on changing."""

    tracked: Tracked
    sightings: Sequence[Sighting]
    steps: Steps | None
    is_whole: bool


class _Judged(Frozen, frozen=True):
    family: Family
    assessments: list[Assessment]
    until: float


class History:
    """With `may_fork`, reading is shared out among processes. `progress` is told how far a reading has come."""

    def __init__(
        self,
        inspection: Inspection,
        filter: Filter = EVERYTHING,
        prices: Prices = no_prices,
        stalled_after: float = STALLED_AFTER,
        *,
        progress: Progress = silently,
        may_fork: bool = False,
    ) -> None:
        self.inspection, self.filter, self.prices, self.stalled_after = inspection, filter, prices, stalled_after
        self.clock, self.progress, self.may_fork = inspection.clock, progress, may_fork
        self.now = self.clock.now()
        """When the conversations were last judged."""
        self.everything: Sequence[Assessment] = ()
        """As they were last judged, whatever the filter."""
        self._is_read = False
        self._judged: dict[int, _Judged] = {}
        self._sources: Sequence[_Source] = ()
        self._source_of: dict[str, _Source] = {}
        self._short_ids: Mapping[str, str] = {}
        self._uses_of_ids: Counter[str] = Counter()
        self._has_short_ids = False
        self._rows: dict[str, tuple[Assessment, Row]] = {}

    def use_prices(self, prices: Prices) -> None:
        """Have every conversation priced afresh when it is next judged."""
        self.prices, self._judged = prices, {}

    def choose(self, names: Sequence[str], lock: str | None = None) -> None:
        """Narrow the filter to the named conversations, and give the only one a further lock."""
        if not names and lock is None:
            return
        self.read()
        chosen = [find(self.everything, name) for name in names]
        if lock is not None:
            chosen = chosen or list(self.everything)
            if len(chosen) != 1:
                raise InspectError(
                    f"--lock needs one conversation, and there are {len(chosen)}. Add -c:{choices(chosen)}"
                )
            self.owner(chosen[0].key).use_lock(os.path.realpath(lock))
            self._is_read = False
        self.filter = self.filter._replace(keys=tuple(each.key for each in chosen))

    def read(self) -> Sequence[Assessment]:
        """Read every digest, once, and return the conversations that pass the filter."""
        if not self._is_read:
            read_digests(self.inspection, self.progress, may_fork=self.may_fork)
            self._is_read = True
            self.judge()
        return self.filter.select(self.everything)

    def open(self, wanted: Iterable[Standing] | None = None) -> list[Opened]:
        """Read the steps of the wanted conversations, or of all that pass the filter."""
        if wanted is None and self.filter != EVERYTHING:
            wanted = self.read()
        keys = None if wanted is None else {each.key for each in wanted}
        read_steps(self.inspection, keys and {self.owner(key).feed.key for key in keys}, self.progress)
        self._is_read = True
        self.judge()
        return [self.opened(each) for each in self.everything if keys is None or each.key in keys]

    def judge(self) -> Sequence[Assessment]:
        """Judge what has been read so far, and return the conversations that pass the filter."""
        known, now = self._judged, self.clock.now()
        self._sources = [
            _Source(each, each.sightings, each.steps, each.is_whole) for each in self.inspection.tracked.values()
        ]
        self.now, self._judged, self._has_short_ids, everything = now, {}, False, []
        sightings = [each for own in self._sources for each in own.sightings]
        for family in arrange(with_each_trial_once(without_needless_copies(sightings))):
            judged = known.get(id(family[0].sighting))
            if judged is None or judged.family != family or now >= judged.until:
                assessments = judge(family, now, self.stalled_after, self.prices)
                judged = _Judged(family, assessments, now + _lifetime_of(assessments))
            self._judged[id(family[0].sighting)] = judged
            everything += judged.assessments
        self.everything, self._source_of = everything, {}
        return self.filter.select(everything)

    def row(self, run: Assessment) -> Row:
        """Put one of the conversations that were last judged into words."""
        key, short_id = run.key, self._short_id(run)
        known = self._rows.get(key)
        if known is None or known[0] is not run or known[1].short_id != short_id:
            row = row_of(run, short_id, self.now)
            known = self._rows[key] = run, row if self._source(key).is_whole else without_amounts(row)
        return known[1]

    def opened(self, run: Assessment) -> Opened:
        """Return a conversation with whatever is read of its steps."""
        source = self._source(run.key)
        feed, steps = source.tracked.feed, (source.steps or {}).get(run.id, ())
        if steps and run.newest:
            steps = (
                ()
                if run.newest.seq == UNNUMBERED
                else tuple([run.newest if each.seq == run.newest.seq else each for each in steps])
            )
        is_meant = feed.key not in self.inspection.named_twice
        return Opened(self.row(run), run.facts, steps, feed.pointed_at if is_meant else None)

    def owner(self, key: str) -> Tracked:
        """Return the feed of one of the conversations that were last judged."""
        return self._source(key).tracked

    def by_feed(self, conversations: Iterable[_Keyed]) -> dict[Tracked, list[_Keyed]]:
        feeds = defaultdict(list)
        for each in conversations:
            feeds[self.owner(each.key)].append(each)
        return feeds

    def exit_code(self, chosen: Sequence[Standing], *, strict: bool) -> int:
        return exit_code(chosen, strict=strict, has_problems=bool(self.inspection.problems))

    def _source(self, key: str) -> _Source:
        if not self._source_of:
            for source in self._sources:
                for each in source.sightings:
                    self._source_of[key_of(each.digest.facts.path, each.digest.facts.id)] = source
        return self._source_of[key]

    def _short_id(self, run: Assessment) -> str:
        """Each is unique even among the conversations that were not chosen."""
        if not self._has_short_ids:
            ids = self._uses_of_ids = Counter([each.id for each in self.everything])
            if ids.keys() != self._short_ids.keys():
                self._short_ids = short_ids(ids)
                self._rows = {each.key: self._rows[each.key] for each in self.everything if each.key in self._rows}
            self._has_short_ids = True
        return self._short_ids[run.id] + (file_mark(run.facts.path) if self._uses_of_ids[run.id] > 1 else "")


def _lifetime_of(family: Sequence[Assessment]) -> float:
    lifetime = float("inf")
    for each in family:
        if each.running:
            return _AGEING_WHILE_RUNNING
        if each.signs or each.needs_you:
            lifetime = _AGEING_WITH_WARNINGS
    return lifetime
