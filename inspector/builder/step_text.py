"""A step's full text, which the builder keeps only when somebody is going to look at it."""

from collections.abc import Iterable, Mapping

from inspector.model.detail import Block, Detail, Entry, Result
from inspector.model.events import Content, Kind, ToolAsked, ToolEnded
from inspector.model.stream import End, StreamEvent
from inspector.system.json_values import dump, text


class BlockJoiner:
    """Joins pieces of content into whole blocks."""

    def __init__(self) -> None:
        self._attempt = 1
        self._blocks: list[Block] = []
        self._open: dict[int | None, int] = {}
        self._unjoined: dict[int, list[str]] = {}

    def feed(self, events: Iterable[StreamEvent]) -> None:
        for event in events:
            if type(event) is Content:
                self._take(event)
            elif type(event) is End:
                self._attempt += 1
                self._open = {}

    def joined(self) -> tuple[Block, ...]:
        for at, pieces in self._unjoined.items():
            self._blocks[at] = self._blocks[at]._replace(text=self._blocks[at].text + "".join(pieces))
        self._unjoined = {}
        return tuple(self._blocks)

    def _take(self, piece: Content) -> None:
        if piece.block is None or piece.block not in self._open:
            self._open[piece.block] = len(self._blocks)
            self._blocks.append(Block(self._attempt, piece.kind, piece.text, piece.name, piece.tool_id, piece.closes))
            return
        at = self._open[piece.block]
        if piece.text:
            self._unjoined.setdefault(at, []).append(piece.text)
        if piece.closes:
            self._blocks[at] = self._blocks[at]._replace(closed=True)


class StepText:
    def __init__(self, inputs: list[Entry]) -> None:
        self.inputs = inputs
        self.blocks = BlockJoiner()
        self.settings: Mapping[str, object] = {}
        self._results: dict[str, Result] = {}

    def ask(self, asked: ToolAsked, given: str) -> None:
        self._results[asked.id] = Result(given)
        if not asked.streamed:
            self.blocks.feed((Content(Kind.TOOL, given, asked.name, asked.id),))

    def answer(self, ended: ToolEnded) -> None:
        self._results[ended.id] = self._results.get(ended.id, Result())._replace(output=ended.output, edits=ended.edits)

    def detail(self) -> Detail:
        return Detail(self.blocks.joined(), tuple(self._results.items()), inputs=tuple(self.inputs))

    def listed_settings(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, text(value) or dump(value)) for name, value in self.settings.items())
