"""A conversation whose steps have been read."""

from typing import NamedTuple

from inspector.model.facts import Facts
from inspector.model.step import Step
from inspector.rules.turns import standing
from inspector.schema.row import Row


class Opened(NamedTuple):
    row: Row
    facts: Facts
    steps: tuple[Step, ...]
    """As the steps view has them."""
    pointed_at: int | None = None
    """The step that the operator's path named."""

    @property
    def key(self) -> str:
        return self.row.key

    @property
    def is_whole(self) -> bool:
        """False while the screen is still reading its steps."""
        return len(self.steps) == self.row.step_count

    @property
    def standing(self) -> tuple[Step, ...]:
        """The steps that were not undone."""
        return standing(self.steps)

    def has_same_steps(self, other: "Opened | None") -> bool:
        """Say whether no reading has come between the two. Each reading makes new facts."""
        return other is not None and other.facts is self.facts and other.steps[-1:] == self.steps[-1:]

    def step(self, seq: int | None) -> Step | None:
        return next((step for step in reversed(self.steps) if step.seq == seq), None)
