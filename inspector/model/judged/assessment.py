"""A conversation as the rules judge it, before it is put into words."""

from enum import Enum, auto
from typing import final

from inspector.model.cost import Cost
from inspector.model.digest import Digest
from inspector.model.driver import Driver
from inspector.model.facts import Evidence, Facts
from inspector.model.frozen import Frozen
from inspector.model.judged.lineage import Lineage
from inspector.model.judged.standing import Standing
from inspector.model.step import Step
from inspector.model.vocabulary import Cause, State, Verdict
from inspector.model.warning import Sign


class Sighting(Frozen, frozen=True):
    """A conversation's digest, with what is believed of its driver."""

    digest: Digest
    driver: Driver


class Remedy(Enum):
    """What the operator can do about a conversation."""

    STOP_DRIVER = auto()
    ANSWER = auto()
    """Its process waits for an answer in its terminal."""
    TAKE_TURN = auto()
    """Its process is at its prompt. A second one on the same session would write over the first."""
    RESUME = auto()
    RUN_AGAIN = auto()
    TRY_AGAIN = auto()
    """A benchmark's trial is not resumed, but begun afresh."""
    READ_OUTPUT = auto()
    """Only the output of the command that started it can say what went wrong."""
    CHECK_FILE = auto()


@final
class Assessment(Frozen, Standing, frozen=True):
    digest: Digest
    driver: Driver
    newest: Step | None
    """The newest step, as the steps view has it."""
    lineage: Lineage
    id: str
    name: str
    label: str
    source: str
    project: str
    branch: str | None
    models: tuple[str, ...]
    housekeeping: bool
    state: State
    state_doubt: str | None
    """Why the state is not certain, as a clause."""
    verdict: Verdict
    cause: Cause | None
    evidence: Evidence | None
    doubts: tuple[str, ...]
    """Why the verdict is not certain, as clauses."""
    certain: bool
    remedy: Remedy | None
    signs: tuple[Sign, ...]
    attention: str | None
    """Why it needs its operator, in one word."""
    needs_you: bool
    pid: int | None
    path: str
    parent_told: bool
    trouble_below: int
    cost: Cost
    subtree_cost: Cost

    @property
    def facts(self) -> Facts:
        return self.digest.facts

    @property
    def key(self) -> str:
        return self.lineage.key

    @property
    def parent_key(self) -> str | None:
        return self.lineage.above.key if self.lineage.above else None

    @property
    def began(self) -> float | None:
        return self.digest.started_at

    @property
    def last_active(self) -> float | None:
        return self.driver.active_at or self.digest.facts.last_activity_at
