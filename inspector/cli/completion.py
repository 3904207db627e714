"""Completion in bash, zsh and fish. The shell runs the program at each Tab, and argcomplete answers from its parser."""

import os
from argparse import Action, Namespace

from argcomplete.completers import FilesCompleter
from argcomplete.finders import CompletionFinder
from argcomplete.lexers import split_line
from argcomplete.shell_integration import shellcode

from inspector.cli.arguments import first_word, parser_of
from inspector.cli.command_table import COMMANDS
from inspector.cli.option_values import SomeOf

_TAKE_A_PATH = ("FILE", "PATH")


def script(shell: str) -> str:
    """Return the code that makes a shell ask us for completions."""
    return shellcode(["yog-inspect"], use_defaults=False, shell=shell)


def complete() -> None:
    """Answer the shell, which describes its command line in the environment, and end the process."""
    finished_words = split_line(os.environ.get("COMP_LINE", ""), int(os.environ.get("COMP_POINT", "0")))[3]
    word = first_word(finished_words[1:])
    parser = parser_of(word if word in COMMANDS else None)
    CompletionFinder()(parser, always_complete_options=False, default_completer=_values)  # type: ignore[arg-type]


def _values(prefix: str, action: Action, parsed_args: Namespace, **_: object) -> dict[str, str]:
    """Return what may follow, each with its description, for an argument that argparse has no choices for."""
    if isinstance(action.type, SomeOf):
        earlier = prefix[: prefix.rfind(",") + 1]
        return {f"{earlier}{word}": "" for word in action.type.known}
    if action.metavar not in _TAKE_A_PATH:
        return {}
    paths = dict.fromkeys(FilesCompleter()(prefix), "")
    if action.option_strings or parsed_args.paths:
        return paths
    return {name: command.prints for name, command in COMMANDS.items()} | paths
