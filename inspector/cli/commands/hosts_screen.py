"""Starts the screen on other machines' conversations, and hands the terminal over to one of them."""

import subprocess
from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from inspector.cli.commands.screen import show
from inspector.cli.output import Output
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_USAGE
from inspector.remote.host import Host
from inspector.remote.question import ask_host, hosts_of, screen_command
from inspector.remote.reader import HostsReader
from inspector.rules.attention import UNREACHABLE
from inspector.schema.row import Row


def run(options: Namespace, out: Output) -> int:
    hosts = hosts_of(options)
    if options.step is not None:
        if len(hosts) > 1:
            raise InspectError(f"--step needs one host, and there are {len(hosts)}.")
        if failure := _hand_over(
            hosts[0], options, list(map(hosts[0].path, options.paths)), options.conversation or ()
        ):
            raise InspectError(failure)
        return 0
    reader = HostsReader(hosts, partial(ask_host, options))

    def open_elsewhere(row: Row) -> str | None:
        if row.attention == UNREACHABLE:
            return "That host has not answered."
        return _hand_over(next(host for host in hosts if host.name == row.host), options, [row.path], [row.id])

    code = show(reader, ", ".join(host.label for host in hosts), options, out, open_elsewhere)
    return code or (EXIT_USAGE if reader.has_failures else 0)


def _hand_over(host: Host, options: Namespace, paths: list[str], conversations: Sequence[str]) -> str | None:
    """Run the screen over there until it ends. Return a sentence if that went wrong."""
    try:
        code = subprocess.run(screen_command(host, options, paths, conversations), check=False).returncode
    except (OSError, ValueError) as error:
        return f"The screen could not be opened on {host.label}: {error}."
    return f"The screen on {host.label} ended with exit code {code}." if code else None
