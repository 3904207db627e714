"""An execution as a feed. Its tasks and their completions are the conversations of one family."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.formats.objectiveai import nodes
from inspector.formats.objectiveai.merge import Node
from inspector.plugin import NOBODY, Driver, Facts, Probe
from inspector.plugin.advanced import (
    NOT_JSON,
    Container,
    Detail,
    Digest,
    Evidence,
    Feed,
    FixedTexts,
    GrowingFile,
    LastTurn,
    Lines,
    Observation,
    Recorded,
    Request,
    RewrittenError,
    StepInFull,
    StepReader,
    TextReader,
    TimeIsUp,
    driver_for,
    files,
    never,
    open_records,
    unpacked_name,
)
from inspector.plugin.fields import parse, seconds, text

_SSE_NOISE = (b":", b"event:", b"id:", b"retry:", b"[DONE]")


class ExecutionFeed(Feed):
    def __init__(self, path: str) -> None:
        self.key = self.path = path
        self.files = self.parts = (path,)
        self._modified_at = 0.0
        self.release()

    def release(self) -> None:
        self._recorded: list[Recorded] = []
        self._file: GrowingFile | None = None
        self._lines, self._root, self._line, self._taken_early = Lines(), Node("execution"), 0, False
        self._skipped: Counter[str] = Counter()
        self._nodes: dict[str, Node] = {}
        self._folded: dict[str, tuple[int, Recorded]] = {}
        """What is recorded of each completion, with the revision that it is of."""

    def observe(self, probe: Probe) -> Observation:
        stamp = files.stamp(self.path)
        if stamp is None:
            return Observation(NOBODY)
        self._modified_at = stamp.modified_at
        return Observation(probe.writer(self.path, stamp.modified_at), stamp.modified_at, self.path, stamp.size, stamp)

    def read(self, time_is_up: TimeIsUp) -> bool:
        problem, self.progress, self.is_gone = None, 1.0, False
        try:
            self.progress = self._read_on(time_is_up)
        except RewrittenError:
            self.release()
            self.outdated = True
            return False
        except OSError as error:
            self.release()
            self.is_gone = isinstance(error, FileNotFoundError)
            problem = files.describe(error, self.path)
        if self.progress < 1 or self.is_gone:
            return self.is_gone
        folder, name = os.path.split(unpacked_name(self.path))
        base = Facts(self.path, text(self._root.about.get("id")) or name, self.source, "", self.path, folder)
        base = replace(base, last_activity_at=self._modified_at, born=seconds(self._root.about.get("created")) or 0.0)
        root, *rest = self._walk(self._root, None, base, ended=False, done=False)
        problem = problem or self._lines.problem
        if self._skipped[NOT_JSON] and not self._root.has_output:
            problem = problem or f"some of {name} is not JSON"
        self._recorded = [
            Recorded(replace(root.facts, skipped=tuple((+self._skipped).items()), problem=problem)),
            *rest,
        ]
        return True

    def recorded(self) -> Sequence[Recorded]:
        return self._recorded

    def driver_of(self, digest: Digest, found: Driver) -> Driver:
        return driver_for(digest.facts.last_turn, found, self._modified_at)

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        return _MergedStep(self, conversation, seq)

    def open_texts(self) -> TextReader:
        while self._file is None or self._file.progress < 1:
            self.read(never)
            if self.is_gone or self._file is None:
                raise OSError(None, "it was deleted or replaced while it was read", self.path)
        return FixedTexts(self.texts)

    def texts(self, only: str | None = None) -> Iterator[StepInFull]:
        """Yield the steps of one completion, or of all. Their text is in memory already."""
        for own in [only] if only else list(self._nodes):
            if (node := self._nodes.get(own)) and node.kind in ("completion", "reasoning"):
                yield from nodes.fold_calls(node, self.path, keep_text=True).texts(own, at_end=True)

    def _read_on(self, time_is_up: TimeIsUp) -> float:
        file = self._file = self._file or open_records(self.path)
        for chunk in file.chunks(time_is_up):
            for _, run in self._lines.feed(chunk):
                for line in run.split(b"\n")[:-1]:
                    if not self._taken_early:
                        self._take(line, file.keeps_lines)
                    self._taken_early = False
        if file.progress == 1 and not self._taken_early and parse(_payload(self._lines.unfinished())) is not None:
            self._take(self._lines.unfinished(), file.keeps_lines)
            self._taken_early = True
        return file.progress

    def _take(self, line: bytes, is_numbered: bool) -> None:
        self._line += is_numbered
        data = _payload(line)
        if not data or data.startswith(_SSE_NOISE):
            return
        record = parse(data)
        if type(record) is not dict:
            if type(record) is not str:  # The CLI prints the execution's id as a bare string.
                self._skipped[NOT_JSON] += 1
        elif "tasks" in record or "object" in record:
            self._root.merge(record, self._line)
        elif ("code" in record and "message" in record) or (
            record.get("type") == "error" and record.get("fatal") is True
        ):
            self._root.merge({"error": record}, self._line)
        elif record.get("type") not in ("error", "agent_instance_hierarchy"):
            self._skipped[text(record.get("type"))[:60] or "(no type)"] += 1

    def _walk(self, node: Node, parent: Node | None, base: Facts, ended: bool, done: bool) -> Iterator[Recorded]:
        """Walk depth first. `ended` says that a node above has its output or its error, and `done` its output."""
        self._nodes[base.id] = node
        base = replace(base, reported_usd=node.usd or None)
        base = replace(base, name=nodes.name_of(node, parent), own_errors=nodes.own_errors(node, parent, base.id))
        if node.kind in ("completion", "reasoning"):
            if self._folded.get(base.id, (-1,))[0] != node.revision:
                self._folded[base.id] = node.revision, nodes.fold_calls(node, self.path).main.recorded(base)
            recorded = self._folded[base.id][1]
            turn = replace(recorded.facts.last_turn, is_over=recorded.facts.last_turn.is_over or ended)
            yield recorded._replace(facts=replace(recorded.facts, returned=True, last_turn=turn))
            return
        has_output = node.has_output or (ended and node.has_scores) or (done and node.kind == "vector")
        ended = ended or has_output or node.error is not None
        container = Container(has_output, nodes.error_of(node))
        yield Recorded(replace(base, container=container, returned=True, last_turn=LastTurn(is_over=ended)))
        for at, child in enumerate(filter(None, (*node.children.values(), node.reasoning))):
            own = f"{base.id}/{'reasoning' if child is node.reasoning else child.index}"
            below = replace(base, id=own, parent=base.id, born=float(at))
            yield from self._walk(child, node, below, ended, done or has_output)


def _payload(line: bytes) -> bytes:
    return line.removeprefix(b"data:").strip()


class _MergedStep:
    def __init__(self, feed: ExecutionFeed, conversation: str, seq: int) -> None:
        self._feed, self._conversation, self._seq = feed, conversation, seq

    def read(self, time_is_up: TimeIsUp) -> Detail:
        for _, step, detail in self._feed.texts(self._conversation):
            if step.seq == self._seq:
                return detail._replace(files=(Evidence(step.path, step.line),))
        return Detail(files=(Evidence(self._feed.key),))

    def request(self) -> Request:
        return Request(problem="an execution's output does not include its requests")
