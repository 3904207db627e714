"""A conversation as it is judged now."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from inspector.model.cost import Cost
from inspector.model.facts import Evidence
from inspector.model.judged.standing import Standing, key_of
from inspector.model.vocabulary import EXIT_CODES, Cause, State, Verdict
from inspector.model.warning import WarningKind
from inspector.schema.amounts import Limit, Time, Tokens, moment_of


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """A conversation's verdict, with the reason for it and what to do."""

    verdict: Verdict
    cause: Cause | None
    certain: bool
    step: int | None
    message: str
    warning: str | None
    advice: str | None
    resume: str | None
    evidence: Evidence | None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]


@dataclass(frozen=True, kw_only=True)
class RunWarning:
    """Something that went wrong, whatever the verdict."""

    kind: WarningKind
    message: str
    step: int | None
    evidence: Evidence | None


@dataclass(frozen=True, kw_only=True)
class Question:
    """What a run has asked its user, and has no answer to."""

    text: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Context:
    """The last prompt's size and the recorded window, in tokens, and the steps that followed a compaction."""

    prompt: int | None = None
    window: int | None = None
    compactions: tuple[int, ...] = ()

    @property
    def share(self) -> float | None:
        return self.prompt / self.window if self.prompt and self.window else None


@dataclass(frozen=True, kw_only=True, slots=True)
class Row(Standing):
    """One conversation, without its steps."""

    # Which it is.
    id: str
    short_id: str = ""
    name: str | None = None
    label: str
    """Its name, or else what it is shown as."""
    full_name: str = ""
    """The labels of its nearest ancestors, and then its own."""
    goal: str | None = None
    """What it is about, where that is not its name."""
    source: str
    host: str | None = None
    path: str
    project: str
    branch: str | None = None
    models: tuple[str, ...] = ()
    housekeeping: bool = False
    kept: bool = False
    """It is read from a copy that `keep` made."""
    task: str | None = None
    """The benchmark's task that it is a trial of."""
    reward: float | None = None
    # Its family.
    parent: str | None = None
    parent_path: str | None = None
    parent_told: bool = False
    """Its parent was told how it ended."""
    depth: int = 0
    trouble_below: int = 0
    """How many of its descendants need attention."""
    # How it stands.
    state: State
    state_certain: bool = True
    state_doubt: str | None = None
    verdict: Verdict
    cause: Cause | None = None
    certain: bool = True
    step: int | None = None
    message: str
    reason: str = ""
    """The same sentence as `message`."""
    gist: str = ""
    """Its error, its question, its warning, its last tool or its last words."""
    brief: str = ""
    """The gist with its cause and its process, as the list shows it."""
    evidence: Evidence | None = None
    # What it needs.
    attention: str | None = None
    """Why it needs its operator, in one word."""
    needs_you: bool = False
    """It needs attention, and it lives or was last active within a day."""
    advice: str | None = None
    resume: str | None = None
    warnings: tuple[RunWarning, ...] = ()
    warning: str | None = None
    """The sentence on a tool call that keeps failing."""
    question: Question | None = None
    pid: int | None = None
    terminal: str | None = None
    pane: str | None = None
    """The tmux pane that its process was started in."""
    # When.
    started_at: Time | None = None
    turn_started_at: Time | None = None
    last_activity_at: Time | None = None
    seconds: float | None = None
    dated_by_file: bool = False
    # How much.
    step_count: int | None = None
    """None only on the screen, while a large file is still being read."""
    tokens: Tokens = Tokens()
    cost: Cost = Cost()
    subtree_cost: Cost = Cost()
    """Its own cost and its descendants'."""
    reported_usd: float | None = None
    """The harness's own total."""
    context: Context = Context()
    limits: tuple[Limit, ...] = ()
    skipped_records: Mapping[str, int] = field(default_factory=dict)

    @property
    def judgement(self) -> Judgement:
        return Judgement(**{each.name: getattr(self, each.name) for each in fields(Judgement)})

    @property
    def key(self) -> str:
        return key_of(self.path, self.id, self.host)

    @property
    def parent_key(self) -> str | None:
        return None if self.parent is None else key_of(self.parent_path or "", self.parent, self.host)

    @property
    def began(self) -> float | None:
        return moment_of(self.started_at)

    @property
    def last_active(self) -> float | None:
        return moment_of(self.last_activity_at)
