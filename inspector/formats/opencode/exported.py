"""Decodes the document that `opencode export` prints, which has a session's stored messages."""

from collections.abc import Iterator

from inspector.formats.opencode.messages import MessageDecoder
from inspector.formats.opencode.parts import milliseconds
from inspector.formats.opencode.records import checkpoint_for, chosen_title
from inspector.plugin import About, At, Event, ReportedCost, Rewound, Titled
from inspector.plugin.fields import Json, amount, obj, text


class ExportDecoder:
    def __init__(self) -> None:
        self._messages = MessageDecoder()

    def decode(self, record: Json) -> Iterator[Event]:
        info = obj(record.get("info"))
        if info and "parts" not in record:
            folder = text(info.get("directory") or obj(info.get("location")).get("directory"))
            yield At(milliseconds(info.get("time"), "created"))
            yield About(text(info.get("id")), folder, text(info.get("parentID")), version=text(info.get("version")))
        else:  # Version 1 puts a message's parts beside it.
            yield from self._messages.decode({**info, "parts": record.get("parts")} if info else record)

    def close(self, rest: Json) -> Iterator[Event]:
        info = obj(rest.get("info"))
        yield from (Titled(chosen_title(text(info.get("title")))), ReportedCost(amount(info.get("cost"))))
        if checkpoint := checkpoint_for(obj(info.get("revert"))):
            yield Rewound(checkpoint)
