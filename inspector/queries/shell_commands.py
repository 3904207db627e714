"""The shell commands that `changes` counts, whose effects no file records."""

import shlex
from collections.abc import Iterator
from operator import itemgetter

from inspector.model.detail import inputs_asked
from inspector.queries.changes import shell_tools
from inspector.queries.counting.shares import Shares, own_steps
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.reading.details import read_details
from inspector.schema.amounts import time_of
from inspector.schema.findings import Command
from inspector.system.json_values import obj, parse, text


def commands_in(history: History, conversation: Opened, shares: Shares) -> Iterator[Command]:
    row = conversation.row
    steps = {step.seq: step for step in own_steps(conversation.steps, shares) if any(shell_tools(step))}
    details = read_details(history.owner(row.key), dict.fromkeys(((row.id, seq) for seq in steps), False))
    for (_, seq), detail in sorted(filter(None, details), key=itemgetter(0)):
        given = inputs_asked(detail.blocks) | {own: result.input for own, result in detail.results if result.input}
        for tool in shell_tools(steps[seq]):
            yield Command(
                conversation=row.id,
                project=row.project,
                at=time_of(tool.started_at or steps[seq].started_at or row.last_active),
                step=seq,
                command=_command_in(given.get(tool.id, tool.input)),
                state=tool.state.replace(" ", "_"),
                exit_code=tool.exit_code,
            )


def _command_in(given: str) -> str:
    arguments = obj(parse(given.encode(errors="replace")))
    command = arguments.get("command") or arguments.get("cmd")
    return shlex.join(map(text, command)) if type(command) is list else text(command) or given
