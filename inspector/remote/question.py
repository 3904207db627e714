"""The command line that is run on each host, made from the one that was given here."""

import math
import os
import threading
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from inspector.model.problem import InspectError
from inspector.remote.asking import Answer, ask
from inspector.remote.host import THIS_MACHINE, Host, through_command, through_ssh

_FILTERS = ("source", "project", "model", "branch", "verdict", "cause")
_PASSED_ON = (
    *("conversation", *_FILTERS, "attention", "prices", "lock", "stalled_after", "strict"),
    *("by", "trend", "content", "regex", "ignore_case", "files_with_matches", "post_mortems", "no_cache", "tools"),
    "name_calls",
)
_FOR_WAITING = ("wait", "timeout", "fail_fast", "poll")
_FOR_THE_SCREEN = ("source", "prices", "stalled_after", "poll", "theme", "notify", "no_redact", "no_cache", "step")


def hosts_of(options: Namespace) -> list[Host]:
    if "-" in options.paths:
        raise InspectError("standard input cannot be read on another machine, so give - or --on and --via")
    if options.demo:
        raise InspectError("--demo runs on this machine, so give it or --on and --via")
    named = (*map(through_ssh, options.on), *map(through_command, options.via))
    return list(dict.fromkeys((THIS_MACHINE, *named) if options.here else named))


def ask_host(options: Namespace, command: str, host: Host, stop: threading.Event, shared: str = "") -> Answer:
    """With `shared`, the host has answered before, and is told which of its calls another host counts."""
    operands = [*([options.pattern] if command == "search" else []), *map(host.path, options.paths)]
    arguments = [command, "--json", "--as-host", *_flags(host, options, _PASSED_ON), *_period(options)]

    def greet() -> Answer:
        """Ask for a document that costs nothing, and that says which release is there."""
        return ask(host, ["formats", "--json", os.devnull], options.host_timeout, stop)

    if command == "search" and options.limit:
        arguments.append(f"--limit={options.limit}")
    if command == "errors" and options.group:
        arguments.append("--tools")
    if command == "check":
        arguments += _flags(host, options, ("no_redact",))
    limit = options.host_timeout
    if shared:
        arguments.append("--counted-elsewhere")
    elif options.wait:
        # The wait may have no limit, so the host must first show, within one, that it answers.
        if (greeting := greet()).failure:
            return greeting
        limit += math.inf if options.timeout is None else options.timeout
        arguments += _flags(host, options, _FOR_WAITING)
        if options.fail_fast and options.max_cost is not None:  # Only the sum decides on calls that have no price.
            arguments += (f"--max-cost={options.max_cost:f}", "--allow-unpriced")
    answer = ask(host, [*arguments, "--", *operands], limit, stop, shared)
    if answer.was_refused and (greeting := greet()).failure and not greeting.was_refused:
        return greeting  # It may have refused an option that its release does not have.
    return answer


def screen_command(host: Host, options: Namespace, paths: list[str], conversations: Sequence[str]) -> list[str]:
    """Return the command that opens the screen on a host."""
    chosen = [f"--conversation={each}" for each in conversations]
    return host.command([*_flags(host, options, _FOR_THE_SCREEN), *chosen, "--", *paths], with_terminal=True)


def _flags(host: Host, options: Namespace, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        flag = f"--{name.replace('_', '-')}"
        match getattr(options, name, None):
            case True:
                yield flag
            case [_, *_] as words:
                yield from (f"{flag}={word}" for word in words)
            case float(number):
                yield f"{flag}={number:f}"
            case str(word):
                yield f"{flag}={host.path(word) if name in ('prices', 'lock') else word}"


def _period(options: Namespace) -> Iterator[str]:
    """`yesterday` is the operator's, wherever the host is."""
    for name, at in options.filter.period._asdict().items():
        if math.isfinite(at):
            yield f"--{name}={datetime.fromtimestamp(max(0.0, at), UTC).isoformat()}"
