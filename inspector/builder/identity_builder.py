"""Folds the events that say who a conversation is, and what its harness reports of it as a whole."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from msgspec.structs import replace

from inspector.builder.call_list import CallList
from inspector.builder.record_place import RecordPlace
from inspector.model.events import (
    About,
    ChildReturned,
    ContextWindow,
    Housekeeping,
    LimitReading,
    Moved,
    ReportedCost,
    Returned,
    Titled,
    TitleRank,
    Trial,
)
from inspector.model.facts import Facts
from inspector.present.text import one_line

NO_TITLE = Titled("", TitleRank.GUESS)
_TITLE_LENGTH = 160
_MOST_LIMITS = 50
_IMAGE_PATH = r"""@?(?:[/~.](?:\\ |\S){0,300}?|['"][/~][^'"\n]{1,300}?)\.(?:png|jpe?g|gif|webp)['"]?"""
_PASTED_IMAGE = re.compile(rf"(?i)\s*(?:\[image(?: #[0-9]+)?\]|{_IMAGE_PATH})(?=\s)")


class IdentityBuilder:
    def __init__(self, place: RecordPlace, keep_text: bool) -> None:
        self.calls = CallList(place, keep_text)
        self.about, self.title = About(), NO_TITLE
        self._place = place
        self._born: float | None = None
        self._housekeeping = self._returned = False
        self._children: dict[str, str] = {}
        self._reported_usd: float | None = None
        self._reported_through: int | None = None
        self._context_window: int | None = None
        self._trial: Trial | None = None
        self._limits: dict[str, LimitReading] = {}

    def _identified(self, base: Facts) -> Facts:
        return replace(
            base,
            id=self.about.id or base.id,
            parent=self.about.parent or base.parent,
            project=self.about.project or base.project,
            folder=self.about.project or base.folder,
            branch=self.about.branch or base.branch,
            version=self.about.version or base.version,
            name=base.name or self.title.title,
            born=base.born or self._born or 0.0,
            housekeeping=self._housekeeping,
            returned=self._returned,
            told_of=dict(self._children),
            reported_usd=self._reported_usd or base.reported_usd,
            reported_through=self._reported_through,
            context_window=self._context_window,
            trial=self._trial,
            limits=tuple(self._limits.values()),
        )

    def _take_about(self, event: About) -> None:
        known = self.about
        self.about = About(
            known.id or event.id,
            known.project or event.project,
            known.parent or event.parent,
            known.branch or event.branch,
            known.version or event.version,
        )
        self._born, self.calls.seller = self._born or self._place.time, self.calls.seller or event.seller

    def _move_folder(self, event: Moved) -> None:
        self.about = replace(self.about, project=event.project)

    def _take_title(self, event: Titled) -> None:
        known = self.title
        if known.title and (event.rank < known.rank or event.rank == known.rank <= TitleRank.PROMPT):
            return
        said = event.title
        while (image := _PASTED_IMAGE.match(said)) and said[image.end() :].strip():
            said = said[image.end() :]
        if title := one_line(said.strip().partition("\n")[0], _TITLE_LENGTH):
            self.title = Titled(title if event.rank <= TitleRank.PROMPT else one_line(event.title), event.rank)

    def _take_trial(self, event: Trial) -> None:
        self._trial = event

    def _take_housekeeping(self, event: Housekeeping) -> None:
        self._housekeeping = event.is_housekeeping

    def _take_returned(self, event: Returned) -> None:
        self._returned = True

    def _take_child(self, event: ChildReturned) -> None:
        self._children[event.id] = event.name or self._children.get(event.id, "")

    def _take_reported_cost(self, event: ReportedCost) -> None:
        if event.usd:
            self._reported_usd, self._reported_through = event.usd, self.calls.count

    def _take_context_window(self, event: ContextWindow) -> None:
        self._context_window = event.tokens or self._context_window

    def _take_limit(self, event: LimitReading) -> None:
        if event.name in self._limits or len(self._limits) < _MOST_LIMITS:
            self._limits[event.name] = event

    HANDLERS: ClassVar[dict[type, Callable[[Any, Any], None]]] = {
        About: _take_about,
        Moved: _move_folder,
        Titled: _take_title,
        Trial: _take_trial,
        Housekeeping: _take_housekeeping,
        Returned: _take_returned,
        ChildReturned: _take_child,
        ReportedCost: _take_reported_cost,
        ContextWindow: _take_context_window,
        LimitReading: _take_limit,
    }
