"""Every feed under some places."""

import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import chain

from inspector.cache.cache import Cache
from inspector.cache.cache_file import CacheFile, default_location
from inspector.cache.code_version import version_of
from inspector.discovery.kept import original_of
from inspector.discovery.plugins import all_formats, code_of_plugins
from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.kit.feed import Feed
from inspector.model.problem import Problem
from inspector.reading.cached_digests import cached_as
from inspector.reading.tracked import Tracked
from inspector.system import files
from inspector.system.clock import Clock
from inspector.system.probe import Probe

_NO_CACHE = "YOG_INSPECT_NO_CACHE"


def cache_file() -> CacheFile:
    """Return the user's cache, for this version of our code, of the plug-ins and of the price list."""
    prices = find_spec("genai_prices")
    libraries = (prices and prices.submodule_search_locations) or ()
    own = os.path.dirname(os.path.dirname(__file__))
    return CacheFile(default_location(), version_of((own, *libraries, *code_of_plugins())))


def recognition_for(clock: Clock | None = None, *, use_cache: bool = False) -> Recognition:
    is_wanted = use_cache and os.environ.get(_NO_CACHE, "") in ("", "0")
    return Recognition(all_formats(), Cache(cache_file() if is_wanted else None), clock or Clock())


class Inspection:
    def __init__(self, places: Sequence[PathScanner], recognition: Recognition, probe: Probe | None = None) -> None:
        self.places, self.cache, self.clock = places, recognition.cache, recognition.clock
        self.probe = probe or Probe()
        self.tracked: dict[str, Tracked] = {}
        self.named_twice: set[str] = set()
        """Feeds that several paths lead to, for which no one step is meant."""
        self._scan_problems: Sequence[Problem] = ()
        self._has_scanned = False
        self.losses: list[Problem] = []
        """What went while a command read it."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        of_feeds = [each.problem for each in self.tracked.values() if each.problem]
        return tuple(dict.fromkeys((*self._scan_problems, *of_feeds, *self.losses)))

    def scan(self) -> Iterator[Tracked | None]:
        """Bring the set of feeds up to date. Yield each new one, and None where the caller may pause."""
        present: dict[str, Feed] = {}
        problems = []
        for found in chain.from_iterable(place.scan() for place in self.places):
            if found is None:
                yield None
            elif isinstance(found, Problem):
                problems.append(found)
            elif found.kept_in and _is_as_kept(present.get(original_of(found.path, found.kept_in)), found):
                continue
            elif found.key in present and found.precedence <= present[found.key].precedence:
                self.named_twice.add(found.key)
            else:
                present[found.key] = found
                if found.key not in self.tracked:
                    yield self._track(found)
        for key in self.tracked.keys() - present.keys():
            del self.tracked[key]
        yield from (self._track(feed) for key, feed in present.items() if self.tracked[key].feed is not feed)
        self._scan_problems, self._has_scanned = problems, True

    def new_tracked(self, feed: Feed) -> Tracked:
        return Tracked(feed, self.probe, self.clock, self.cache)

    def note_sessions(self) -> None:
        """Tell the cache which sessions each store has, so that it drops those that were deleted."""
        for tracked in self.tracked.values() if self._has_scanned else ():
            if tracked.feed.key != tracked.feed.path:
                self.cache.names_in_use.setdefault(tracked.feed.path, set()).add(cached_as(tracked.feed))

    def _track(self, feed: Feed) -> Tracked:
        tracked = self.tracked[feed.key] = self.new_tracked(feed)
        return tracked


def _is_as_kept(original: Feed | None, copy: Feed) -> bool:
    """A copy need not be read beside an original that has not changed."""
    return original is not None and files.modified_at(original.path) == files.modified_at(copy.path)
