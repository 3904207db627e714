"""The one filter, which the commands, the screen and the Python interface all use."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from inspector.model.cost import DAY
from inspector.model.judged.standing import Standing
from inspector.model.problem import InspectError
from inspector.model.vocabulary import Cause, Verdict
from inspector.present.conversation_table import searchable_text
from inspector.queries.families import with_ancestors, with_descendants
from inspector.schema.row import Row

_S = TypeVar("_S", bound=Standing)


class Period(NamedTuple):
    since: float = -math.inf
    until: float = math.inf

    def holds(self, at: float) -> bool:
        return self.since <= at < self.until

    def for_a_trend(self, now: float) -> "Period":
        """A trend needs both ends. By default it is of the last seven days."""
        until = self.until if math.isfinite(self.until) else now
        since = max(0.0, self.since if math.isfinite(self.since) else until - 7 * DAY)
        if since >= until:
            raise InspectError("a trend needs a period that begins before it ends")
        return Period(since, until)

    def overlaps(self, conversation: Standing) -> bool:
        last_active = conversation.last_active or 0.0
        return (conversation.running or last_active >= self.since) and (conversation.began or last_active) < self.until


ALWAYS = Period()


class Filter(NamedTuple):
    """A conversation must pass every field that is given, and passes a field by any one of its values.

    `--source` is not here: the files of other formats are left out before they are read.
    """

    keys: tuple[str, ...] = ()
    """These conversations and their descendants."""
    only: frozenset[str] | None = None
    """These conversations alone."""
    period: Period = ALWAYS
    projects: tuple[str, ...] = ()
    """Texts that the project's path has, in any case."""
    folders: tuple[str, ...] = ()
    """Folders that the project is in. It is enough to pass these or `projects`."""
    models: tuple[str, ...] = ()
    """Texts that a model's name has, in any case."""
    branches: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    causes: tuple[Cause, ...] = ()
    attention: bool = False
    keeps_living: bool = False
    """Whatever lives passes `attention` too."""
    homes: tuple[str, ...] = ()
    """Paths that a conversation or its project is in."""
    words: str = ""
    """Each of these must be somewhere in the conversation's row, so only a `Row` can pass."""
    counted_elsewhere: frozenset[int] = frozenset()
    """The identities of the calls and conversations that another machine holds too, and counts."""

    def select(self, conversations: Sequence[_S]) -> Sequence[_S]:
        """Return those that pass. An ancestor of one of them is not left out for its time alone."""
        if self.keys:
            conversations = with_descendants(conversations, self.keys)
        if self.period != ALWAYS:
            conversations = with_ancestors(conversations, self.passes)
        if self._replace(keys=(), period=ALWAYS, counted_elsewhere=frozenset()) == EVERYTHING:
            return conversations
        return [each for each in conversations if self._passes_at_any_time(each)]

    def passes(self, conversation: Standing) -> bool:
        """Say whether a conversation passes, apart from `keys`."""
        return self.period.overlaps(conversation) and self._passes_at_any_time(conversation)

    def wants_model(self, model: str | None) -> bool:
        """A call that failed before it named its model is wanted wherever its conversation is."""
        return not (self.models and model) or any(text.casefold() in model.casefold() for text in self.models)

    def wants_call(self, at: float, model: str | None, *, in_flight: bool = False) -> bool:
        """Say whether one call of a conversation that passes is wanted."""
        return at < self.period.until and (at >= self.period.since or in_flight) and self.wants_model(model)

    def _passes_at_any_time(self, run: Standing) -> bool:
        return (
            (self.only is None or run.key in self.only)
            and (not self.attention or run.needs_attention or (self.keeps_living and run.is_alive))
            and (not self.homes or _is_in(run.project, self.homes) or _is_in(run.path, self.homes))
            and (not self.verdicts or run.verdict in self.verdicts)
            and (not self.causes or run.cause in self.causes)
            and (not self.branches or run.branch in self.branches)
            and (not self.models or any(map(self.wants_model, run.models)))
            and (not (self.projects or self.folders) or self._wants_project(run.project))
            and (not self.words or (isinstance(run, Row) and self._has_words(run)))
        )

    def _wants_project(self, project: str) -> bool:
        if any(text.casefold() in project.casefold() for text in self.projects):
            return True
        return _is_in(project, self.folders)

    def _has_words(self, row: Row) -> bool:
        said = searchable_text(row)
        return all(word in said for word in self.words.casefold().split())


def _is_in(path: str, folders: Sequence[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)


EVERYTHING = Filter()
