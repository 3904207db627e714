"""A place where yog-inspect can be run, and the command that runs it there."""

import os
import shlex
import sys
from collections.abc import Sequence
from typing import NamedTuple

from inspector.model.problem import InspectError

_PROGRAM = "yog-inspect"
# A shell that is not interactive seldom has the folder into which pipx and `pip --user` install.
_THROUGH_A_SHELL = ("sh", "-c", f'PATH="$PATH:$HOME/.local/bin"; exec {_PROGRAM} "$@"', "sh")
# A `RemoteCommand` in the host's config would refuse to share the login with ours.
_OURS_ALONE = ("-o", "RemoteCommand=none")
_UNATTENDED = ("-T", *_OURS_ALONE, "-o", "BatchMode=yes", "-o", "ServerAliveInterval=15")
_ATTENDED = ("-t", *_OURS_ALONE, "-o", "ConnectTimeout=15", "-o", "ServerAliveInterval=15")
_CONTAINER_TOOLS = frozenset(("docker", "podman", "nerdctl", "kubectl", "oc"))


class Host(NamedTuple):
    """`words` go before the program's name, and `terminal_words` do when it needs a terminal."""

    name: str | None
    """None is this machine."""
    words: tuple[str, ...] = ()
    terminal_words: tuple[str, ...] = ()
    has_shell: bool = False
    """The other side joins the words and gives them to a shell, as ssh does."""

    @property
    def label(self) -> str:
        return self.name or "this machine"

    def command(self, arguments: Sequence[str], *, with_terminal: bool = False) -> list[str]:
        words = self.terminal_words if with_terminal else self.words
        if self.name is None:
            return [sys.executable, "-P", "-m", "inspector", *arguments]
        if not self.has_shell:
            return [*words, _PROGRAM, *arguments]
        # Inside quotes, fish reads a backslash as an escape. Outside them, every shell does.
        return [*words, shlex.join((*_THROUGH_A_SHELL, *arguments)).replace("\\", "'\\\\'")]

    def path(self, path: str) -> str:
        """A quoted `~` is not expanded, but a login starts in that folder."""
        if self.name is None:
            return os.path.expanduser(path)
        return f".{path[1:]}" if self.has_shell and f"{path}/".startswith("~/") else path


THIS_MACHINE = Host(None)


def through_ssh(name: str) -> Host:
    if name.startswith("-") or not name.isprintable() or len(name.split()) != 1:
        raise InspectError(f"--on: '{name}' is not a host's name. For ssh's options, use its config file or --via.")
    return Host(name, ("ssh", *_UNATTENDED, "--", name), ("ssh", *_ATTENDED, "--", name), has_shell=True)


def through_command(command: str) -> Host:
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise InspectError(f"--via: {str(error).lower()} in: {command}") from None
    if not words:
        raise InspectError("--via needs a command, such as 'docker exec -i box'.")
    names = [os.path.basename(word) for word in words]
    if "ssh" in names and "gcloud" in names:
        # It has no -t of its own, and takes a command only after `--command` or `--`.
        words += () if "--" in words or words[-1] == "--command" else ("--command",)
        return Host(command, words, _inserted(words, names.index("ssh") + 1, "--ssh-flag=-t"), has_shell=True)
    if "ssh" in names:
        words = (words[0], *_OURS_ALONE, *words[1:]) if names[0] == "ssh" else words
        return Host(command, words, _inserted(words, names.index("ssh") + 1, "-t"), has_shell=True)
    if "exec" in words and not _CONTAINER_TOOLS.isdisjoint(names):
        return Host(command, words, _inserted(words, words.index("exec") + 1, "-it"))
    return Host(command, words, words)


def _inserted(words: tuple[str, ...], at: int, word: str) -> tuple[str, ...]:
    return (*words[:at], word, *words[at:])
