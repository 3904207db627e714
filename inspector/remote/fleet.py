"""Asks several hosts the same question, and gives their answers in the public types."""

import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from inspector.model.problem import InspectError
from inspector.present.text import one_line
from inspector.remote.asking import Answer, ask_all
from inspector.remote.host import Host
from inspector.remote.overlap import overlaps, packed, unpacked
from inspector.schema import codec
from inspector.system.json_values import obj, text

_T = TypeVar("_T")
NOT_WAITED_FOR = "it was not waited for"
_NO_INPUT = (
    "it holds runs that another host has too, and cannot be told which, as its command passes on no standard input. "
    "Add an option such as -i"
)


class Ask(Protocol):
    def __call__(self, command: str, host: Host, stop: threading.Event, shared: str = "") -> Answer:
        """Run a command on a host, until it answers or the event is set."""


class Reply(NamedTuple, Generic[_T]):
    host: Host
    document: _T


def decoded(answer: Answer, kind: type[_T]) -> tuple[_T | None, str | None]:
    """Return a host's document, and what went wrong in asking it. Having no runs is nothing wrong."""
    try:
        document = None if answer.document is None else codec.decode(answer.document, kind)
    except (msgspec.ValidationError, RecursionError) as error:
        return (
            None,
            f"its answer is not understood, as may happen if its yog-inspect is newer: {one_line(str(error), 200)}",
        )
    return document, None if answer.has_nothing else answer.failure


def from_host(host: Host, rows: Iterable[Any]) -> list[Any]:
    """Return copies of some rows that name their host."""
    return [replace(each, host=host.name) for each in rows]


class Fleet:
    """The hosts of one command line, and what became of asking them. With `fail_fast`, the first problem ends it."""

    def __init__(
        self, hosts: Sequence[Host], ask: Ask, warn: Callable[[str], object], *, fail_fast: bool = False
    ) -> None:
        self.hosts, self._ask, self._warn, self._fail_fast = hosts, ask, warn, fail_fast
        self.problems: dict[Host, str | None] = dict.fromkeys(hosts, NOT_WAITED_FOR)
        self._calls: dict[Host, frozenset[int]] = {}

    @property
    def has_problems(self) -> bool:
        return any(self.problems.values())

    @property
    def is_silent(self) -> bool:
        """Whether no host gave a full answer, so that "there is nothing" would be a guess."""
        return all(self.problems.values())

    def replies(self, command: str, kind: type[_T]) -> Generator[Reply[_T], None, None]:
        """Yield the answers as they come, and warn of each host that gives none."""
        empty = []
        with closing(ask_all(self.hosts, lambda host, stop: self._ask(command, host, stop))) as answers:
            for answer in answers:
                host = answer.host
                document, self.problems[host] = decoded(answer, kind)
                if answer.has_nothing:
                    empty.append(f"{host.label}: {answer.failure}")
                for warning in dict.fromkeys(answer.warnings):
                    self._warn(f"{host.label}: {warning}")
                if document is not None:
                    with suppress(ValueError):
                        self._calls[host] = unpacked(text(obj(answer.document).get("calls")))
                    yield Reply(host, document)
                if problem := self.problems[host]:
                    self._warn(f"{host.label}: {problem}")
                    if self._fail_fast:
                        return
        if len(empty) == len(self.hosts):
            raise InspectError("\n".join(empty))

    def in_order(self, replies: Iterable[Reply[_T]]) -> list[Reply[_T]]:
        return sorted(replies, key=lambda reply: self.hosts.index(reply.host))

    def ask(self, command: str, kind: type[_T]) -> list[Reply[_T]]:
        """Return all the answers, in the order in which the hosts were named."""
        return self.counted_once(command, kind, self.replies(command, kind))

    def counted_once(self, command: str, kind: type[_T], replies: Iterable[Reply[_T]]) -> list[Reply[_T]]:
        """Put the replies in order, and replace those of hosts that share calls with one before them."""
        documents = dict(self.in_order(replies))
        shared = dict(overlaps({host: self._calls.get(host, frozenset()) for host in documents}))
        for answer in ask_all(list(shared), lambda host, stop: self._ask(command, host, stop, packed(shared[host]))):
            host, (document, problem) = answer.host, decoded(answer, kind)
            if document is not None and obj(answer.document).get("counted_elsewhere") == len(shared[host]):
                documents[host] = document
            else:
                self.problems[host] = problem = problem or _NO_INPUT
                self._warn(f"{host.label}: {problem}")
        return [Reply(*each) for each in documents.items()]
