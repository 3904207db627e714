"""Arranges records into families and judges each member. Parents come before their children."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from inspector.core.judgement import Judgement, judge
from inspector.core.record import Record, Step
from inspector.core.steps import view_steps
from inspector.core.verdict import STALLED_AFTER, Moment
from inspector.core.vocabulary import EXIT_CODES, State, Tokens, Verdict, add_tokens


class Conversation(NamedTuple):
    """A record as everyone downstream sees it. `judgement` is None until it has been read."""

    key: str
    record: Record
    steps: tuple[Step, ...]
    state: State
    doubt: str | None
    judgement: Judgement | None
    parent: str | None = None
    task_path: tuple[int, ...] = ()
    trail: tuple[str, ...] = ()
    parent_told: bool = False
    trouble_below: int = 0

    @property
    def verdict(self) -> Verdict | None:
        return self.judgement.verdict if self.judgement else None

    @property
    def running(self) -> bool:
        return self.verdict is Verdict.RUNNING if self.judgement else self.record.driver.present

    @property
    def needs_attention(self) -> bool:
        return self.judgement is not None and self.judgement.needs_attention

    @property
    def is_chore(self) -> bool:
        """A compactor or titler that finished, which nobody needs to see."""
        return self.record.housekeeping and self.verdict is Verdict.FINISHED and not self.trouble_below

    @property
    def tokens(self) -> Tokens:
        return add_tokens(step.tail.tokens for step in self.steps)

    @property
    def listed_steps(self) -> tuple[Step, ...]:
        """All of them, unless the operator's path named one."""
        named = self.step(self.record.pointed_at) if self.record.pointed_at is not None else None
        return (named,) if named else self.steps

    def step(self, seq: int | None) -> Step | None:
        return next((step for step in reversed(self.steps) if step.seq == seq), None)


def grow_tree(
    records: Iterable[Record],
    now: float,
    stalled_after: float = STALLED_AFTER,
    previous: Mapping[str, Conversation] | None = None,
) -> tuple[Conversation, ...]:
    """`previous` spares judging again those whose record is the same."""
    placed = list(_depth_first(sorted(records, key=lambda record: (record.born, record.id))))
    heard_below: dict[int, float] = {}
    for at in range(len(placed) - 1, -1, -1):
        record, above, _ = placed[at]
        heard = max(heard_below.get(at, 0.0), (record.driver.present and record.last_activity_at) or 0.0)
        if above is not None and heard:
            heard_below[above] = max(heard, heard_below.get(above, 0.0))

    tree: list[Conversation] = []
    for at, (record, above, index) in enumerate(placed):
        parent = None if above is None else tree[above]
        key = record.key
        old = previous.get(key) if previous else None
        if old and old.record is record and record.steps:
            if parent is None and old.parent is None and not old.trouble_below:
                tree.append(old)
                continue
            steps, state, doubt, judgement = old.steps, old.state, old.doubt, old.judgement
        else:
            steps, state, doubt = view = view_steps(record)
            moment = Moment(now, stalled_after, parent is not None and parent.running, heard_below.get(at))
            judgement = judge(record, view, moment) if record.is_read else None
        own = Conversation(key, record, steps, state, doubt, judgement, trail=(record.label,))
        if parent:
            own = own._replace(
                parent=parent.key,
                task_path=(*parent.task_path, index),
                trail=parent.trail + own.trail,
                parent_told=record.returned or record.id in parent.record.told_of,
            )
        tree.append(own)

    trouble: Counter[int] = Counter()
    for at in range(len(tree) - 1, -1, -1):
        if at in trouble:
            tree[at] = tree[at]._replace(trouble_below=trouble[at])
        if (above := placed[at][1]) is not None and (count := trouble[at] + tree[at].needs_attention):
            trouble[above] += count
    return tuple(tree)


def _depth_first(records: Sequence[Record]) -> Iterator[tuple[Record, int | None, int]]:
    """Each record, with its parent's position in the output and its own index among that parent's children."""
    first: dict[tuple[str, str], int] = {}
    for at, record in enumerate(records):
        first.setdefault((record.scope, record.id), at)
    children: dict[int | None, list[int]] = defaultdict(list)
    for at, record in enumerate(records):
        children[None if record.parent is None else first.get((record.scope, record.parent))].append(at)
    seen: set[int] = set()
    # Damaged ids can form a loop with no root. Its members come last, and the first of them stands as one.
    for root in (*children[None], *range(len(records))):
        stack: list[tuple[int, int | None, int]] = [(root, None, 0)]
        while stack:
            at, above, index = stack.pop()
            if at not in seen:
                position = len(seen)
                seen.add(at)
                yield records[at], above, index
                stack += reversed([(child, position, index) for index, child in enumerate(children.get(at, ()))])


def counted(chosen: Sequence[Conversation], *, strict: bool = False) -> list[Conversation]:
    """The conversations whose verdicts make the exit code."""
    keys = {conversation.key for conversation in chosen}
    return [
        each
        for each in chosen
        if strict or each.parent not in keys or each.running or not (each.parent_told or each.record.housekeeping)
    ]


def worst(conversations: Iterable[Conversation]) -> Verdict:
    """With no conversation at all, nothing came from a model."""
    verdicts = {conversation.verdict or Verdict.RUNNING for conversation in conversations}
    return next((verdict for verdict in Verdict if verdict in verdicts), Verdict.EMPTY)


def exit_code(chosen: Sequence[Conversation], *, strict: bool = False) -> int:
    return EXIT_CODES[worst(counted(chosen, strict=strict))]
