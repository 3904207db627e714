"""Folds the records of one file or one stored session, which may hold a conversation's children too."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from inspector.builder.branches import Branches
from inspector.builder.call_list import CallList
from inspector.builder.conversation_builder import ConversationBuilder
from inspector.builder.record_place import RecordPlace
from inspector.builder.run_totals import beyond
from inspector.model.detail import Detail, Entry, Request, StepInFull
from inspector.model.events import At, Decoder, Event, InChild, RunTotals, Unknown
from inspector.model.facts import Facts, Recorded
from inspector.model.vocabulary import Role
from inspector.system.json_values import Json

_HANDLERS = ConversationBuilder.HANDLERS


def spoiled_by(error: BaseException) -> tuple[Event]:
    """Return the events that stand for a record on which its decoder raised."""
    return (Unknown(f"(a record that raised {type(error).__name__})", spoils_turn=True),)


class Builder:
    """With `keep_text`, the steps' full text is kept until `texts` collects it."""

    def __init__(self, path: str, *, keep_text: bool = False) -> None:
        self.place = RecordPlace(path)
        self.main = ConversationBuilder(self.place, keep_text)
        self.conversations = {"": self.main}
        self._keep_text = keep_text
        self._changed = dict(self.conversations)
        """Those that may have had events since `texts` was last called. A file can hold thousands of children."""

    def decode(self, decoder: Decoder, record: Json) -> None:
        """Fold the record at `place`. A decoder that raises spoils that record and no other."""
        try:
            self.fold([*decoder.decode(record)])
        except Exception as error:  # noqa: BLE001 - it is counted, and shown with the other unusable records.
            self.fold(spoiled_by(error))

    def fold(self, events: Iterable[Event]) -> None:
        """Fold the events of the record at `place`."""
        conversation, place = self.main, self.place
        conversation.amended = place.time = None
        for event in events:
            if type(event) is At:
                place.time = event.time
            elif type(event) is InChild:
                conversation = self._changed[event.key] = self._conversation(event.key)
                conversation.amended = None
            elif type(event) is RunTotals:
                self._take_totals(event)
            else:
                _HANDLERS[type(event)](conversation, event)

    def forget_calls(self) -> None:
        """Remember who the conversations are but none of their calls, so that reading can go on further down."""
        for conversation in self.conversations.values():
            conversation.calls, conversation.branches = CallList(self.place, self._keep_text), Branches()

    def recorded(self, base: Facts) -> list[Recorded]:
        """Return what is recorded of the file's own conversation, and then of its children."""
        main = self.main.recorded(base)
        if len(self.conversations) == 1:
            return [main]
        own = main.facts
        inherited = replace(base, parent=own.id, project=own.project, name="", alias="", born=0.0, problem=None)
        inherited = replace(inherited, in_parents_file=True, folder=own.folder, branch=own.branch, version=own.version)
        return [main, *(each.recorded(replace(inherited, id=key)) for key, each in self.conversations.items() if key)]

    def key_of(self, conversation_id: str) -> str:
        """Return the key in `conversations` of the one with that id."""
        keys = (key for key, each in self.conversations.items() if key and (each.about.id or key) == conversation_id)
        return next(keys, "")

    def texts(self, main_id: str, *, at_end: bool) -> Iterator[StepInFull]:
        """Collect the steps that have settled since last time and, `at_end`, those that may still change."""
        changed, self._changed = self._changed, {"": self.main}
        for key, conversation in (self.conversations if at_end else changed).items():
            own_id, calls = conversation.about.id or key or main_id, conversation.calls
            ready, calls.finished = calls.finished, []
            unsettled = calls.unsettled_steps() if at_end else []
            ready += zip(unsettled, calls.recent, strict=False)
            details = [(step, call.text.detail()) for step, call in ready if call.text]
            if at_end and calls.owes:
                details.append((unsettled[-1], Detail(inputs=tuple(calls.inputs))))
            elif at_end and details:
                step, detail = details.pop()
                details.append((step, detail._replace(afterwards=tuple(calls.inputs))))
            yield from (StepInFull(own_id, step, detail) for step, detail in details)

    def first_step(self, key: str = "") -> tuple[Detail, Request]:
        """Return the text of a conversation's first call, for a builder that was given one step's own records."""
        calls = self._conversation(key).calls
        first = calls.finished[0][1] if calls.finished else next(iter(calls.recent), None)
        if first is None or first.text is None:
            return Detail(), Request()
        afterwards = tuple(calls.inputs) if first is calls.newest else ()
        return first.text.detail()._replace(afterwards=afterwards), Request(first.text.listed_settings())

    def all_inputs(self, key: str = "") -> tuple[Entry, ...]:
        """Return all that the model did not say, for a builder that was given one step's inputs."""
        calls, entries = self._conversation(key).calls, []
        for call in (*(call for _, call in calls.finished), *calls.recent):
            if call.text:
                entries += call.text.inputs
                results = (each for each in call.text.detail().results if each[1].output)
                entries += (Entry(Role.TOOL_RESULT, "result", result.output, tool_id=own) for own, result in results)
        return (*entries, *calls.inputs)

    def _take_totals(self, totals: RunTotals) -> None:
        steps = [step for each in self.conversations.values() for step in each.calls.take_in_totals(totals.since)]
        if call := self.main.calls.newest:
            call.run_usage += tuple(beyond(totals.models, steps))

    def _conversation(self, key: str) -> ConversationBuilder:
        if key not in self.conversations:
            self.conversations[key] = ConversationBuilder(self.place, self._keep_text)
            self.conversations[key].calls.seller = self.main.calls.seller
        return self.conversations[key]
