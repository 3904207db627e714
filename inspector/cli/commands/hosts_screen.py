"""Starts the screen on other machines' conversations, and hands the terminal over to one of them."""

import subprocess
from argparse import Namespace
from functools import partial

from inspector.cli.commands.screen import show
from inspector.cli.output import Output
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_USAGE
from inspector.remote.host import Host
from inspector.remote.live import HostsReader
from inspector.remote.question import ask_host, hosts_of, screen_command


def run(options: Namespace, out: Output) -> int:
    hosts = hosts_of(options)
    if options.step is not None:
        if len(hosts) > 1:
            raise InspectError(f"--step needs one host, and there are {len(hosts)}.")
        if failure := _hand_over(hosts[0], options, list(map(hosts[0].path, options.paths)), options.conversation):
            raise InspectError(failure)
        return 0
    reader = HostsReader(hosts, partial(ask_host, "list", options))

    def open_elsewhere(key: str) -> str | None:
        if origin := reader.origin_of(key):
            host, path, conversation = origin
            return _hand_over(host, options, [path], conversation)
        return "That host has not answered."

    code = show(reader, ", ".join(host.label for host in hosts), options, open_elsewhere)
    return code or (EXIT_USAGE if reader.has_failures else 0)


def _hand_over(host: Host, options: Namespace, paths: list[str], conversation: str | None) -> str | None:
    """Run the screen over there until it ends. Return a sentence if that went wrong."""
    try:
        code = subprocess.run(screen_command(host, options, paths, conversation), check=False).returncode
    except (OSError, ValueError) as error:
        return f"The screen could not be opened on {host.label}: {error}."
    return f"The screen on {host.label} ended with exit code {code}." if code else None
