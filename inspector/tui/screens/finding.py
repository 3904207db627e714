"""The keys that search, filter and sort, and that go to the next match, problem or prompt."""

from collections.abc import Sequence
from itertools import pairwise

from inspector.live.search_view import Hit
from inspector.model.step import Step
from inspector.present.labels import is_problem
from inspector.queries.filter import Filter
from inspector.rules.turns import starts_turn
from inspector.schema.row import Row
from inspector.tui.panes.conversation_list import Order
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.screens.browser_state import BrowserState
from inspector.tui.widgets.pane import TO_THE_END

_SORT_CYCLE = ("urgency", "age", "cost", "project", "source", "name")


class FindingKeys(BrowserState):
    async def action_prompt(self, purpose: str) -> None:
        from inspector.tui.widgets.prompt import Prompt  # Textual's Input is slow to import.

        def close() -> None:
            self.prompt = None
            self._set_view(self.view._replace(prompting=False))

        if purpose == "search":
            prompt = Prompt("Search prompts, text, tools and errors", "", self._search, close)
        else:
            self._show_list()
            prompt = Prompt(
                "Filter conversations by any column", self.selection.filter.words, self._filter, close, as_typed=True
            )
        self.prompt = prompt
        self._set_view(self.view._replace(prompting=True))
        await self.mount(prompt)
        self.set_focus(prompt)

    def action_next(self, direction: int) -> None:
        shown, step = self.snapshot.shown, self.panes.steps.current
        seq = step.seq if step else 0
        if shown is None:
            return
        if self.view.page == "transcript" and self.panes.transcript.highlighted:
            if not self.panes.transcript.next_match(direction):
                self._show_status("Not found in this transcript.")
        elif self.selection.query:
            self._next_match(shown.key, seq, direction)
        elif problem := next_problem(
            self.panes.conversations.listed,
            shown,
            self.snapshot.steps,
            None if self.view.pane == "conversations" else seq,
            direction,
        ):
            self._open_page(None)
            self._go(*problem)
        else:
            self._show_status("No other problem.")

    def action_next_prompt(self, direction: int) -> None:
        shown, step = self.snapshot.shown, self.snapshot.step
        if self.view.page == "transcript":
            found = self.panes.transcript.next_prompt(direction)
        else:
            seq = step and next_prompt(self.snapshot.steps, step.seq, direction)
            if found := bool(shown and seq):
                self._go(shown.key if shown else "", seq)
        if not found:
            self._show_status(f"There is no {'later' if direction > 0 else 'earlier'} prompt.")

    def action_filter_steps(self) -> None:
        filters = list(StepFilter)
        self._set_view(
            self.view._replace(step_filter=filters[(filters.index(self.view.step_filter) + 1) % len(filters)])
        )
        if self.view.page is None:
            self._step_chosen(to_end=False)

    def action_sort(self) -> None:
        columns = list(_SORT_CYCLE)
        at = columns.index(self.view.order.column) if self.view.order.column in columns else -1
        self._sort_by(columns[(at + 1) % len(columns)])

    def _sort_by(self, column: str) -> None:
        order = self.view.order
        self._show_list()
        self._set_view(self.view._replace(order=Order(column, column == order.column and not order.reverse)))
        self._show_status(f"Sorted by {column}.")
        self.panes.conversations.move(-TO_THE_END)

    def action_attention(self) -> None:
        self._show_list()
        is_on = not self.selection.filter.attention
        self._refilter(self.selection.filter._replace(attention=is_on, keeps_living=is_on))

    def action_housekeeping(self) -> None:
        self.view = self.view._replace(shows_housekeeping=not self.view.shows_housekeeping)
        self._refilter(self.selection.filter)

    def _search(self, query: str) -> None:
        if self.view.page == "transcript":
            self.panes.transcript.highlight(query)
            if query:
                self.action_next(1)
            return
        shown = self.snapshot.shown
        rows = [*([shown] if shown else []), *self.panes.conversations.listed]
        order = tuple(dict.fromkeys(each.key for each in self.selection.filter.select(rows)))
        searches = self.selection.searches + 1
        self._select(self.selection._replace(query=query, search_order=order, searches=searches))
        self._open_page("matches" if query else None)

    def _next_match(self, key: str, seq: int, direction: int) -> None:
        """Go to the next match. While the search runs, wait for one rather than wrap round."""
        found = self.snapshot.found
        if self._awaited_match is not None:
            self._awaited_match += direction
        elif self.view.page == "matches":
            self._awaited_match = self.panes.matches.cursor
            if (match := self.panes.matches.current) and self.snapshot.selection.searches == self.selection.searches:
                self._go_to_match(match)
        elif found and found.matches:
            if found.progress < 1 and direction > 0 and found.matches[-1][:2] == (key, seq):
                self._awaited_match = len(found.matches)
            else:
                self._go_to_match(next_match(found.matches, key, seq, direction))

    def _filter(self, words: str) -> None:
        self._refilter(self.selection.filter._replace(words=words))

    def _refilter(self, filter: Filter) -> None:
        """Move the cursor to a conversation that passes, unless it is on one."""
        self._select(self.selection._replace(filter=filter))
        conversations = self.panes.conversations
        passing = {each.key for each in conversations.passing}
        if passing and not (conversations.current and conversations.current.key in passing):
            self._go(next(each.key for each in conversations.listed if each.key in passing), None)


def next_match(matches: Sequence[Hit], key: str, seq: int, direction: int) -> Hit:
    """Find the match after this step, wrapping round. Each conversation's matches must be in order."""
    ordered = matches[::direction]
    own = [at for at, match in enumerate(ordered) if match.key == key]
    ahead = [at for at in own if (ordered[at].seq - seq) * direction > 0]
    return ordered[ahead[0] if ahead else (own[-1] + 1) % len(ordered) if own else 0]


def next_problem(
    listed: Sequence[Row], shown: Row, steps: Sequence[Step], seq: int | None, direction: int
) -> tuple[str, int | None] | None:
    """Find the next troubled step of this conversation, or else the next conversation that needs attention.

    With no `seq`, as in the list, only conversations are looked for.
    """
    problems = [step.seq for step in steps[::direction] if seq is not None and is_problem(step)]
    if ahead := [each for each in problems if (each - (seq or 0)) * direction > 0]:
        return shown.key, ahead[0]
    ordered = listed[::direction]
    at = next((at for at, each in enumerate(ordered) if each.key == shown.key), -1)
    for each in (*ordered[at + 1 :], *ordered[: max(0, at)]):
        if each.needs_attention:
            return each.key, None
    return (shown.key, problems[0]) if problems and problems != [seq] else None


def next_prompt(steps: Sequence[Step], seq: int, direction: int) -> int | None:
    """Find the next step that answers a prompt."""
    starts = [step.seq for before, step in pairwise((None, *steps)) if step and starts_turn(step, before)]
    return next((each for each in starts[::direction] if (each - seq) * direction > 0), None)
