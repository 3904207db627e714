"""Decides whether a process that was found beside a file is driving the conversation in it."""

from inspector.model.driver import NOBODY, Driver
from inspector.model.facts import LastTurn
from inspector.model.vocabulary import Cause


def driver_for(turn: LastTurn, found: Driver, worked_at: float, *, is_interactive: bool = False) -> Driver:
    """A process that only waits for its user, or that started after this work stopped, is no driver of it."""
    if found.since is not None and worked_at < found.since:
        found = NOBODY
    elif turn.awaits_approval:  # The file shows an open request, so its driver waits for the answer or died waiting.
        found = found._replace(asking=Cause.APPROVAL) if found.present else found._replace(died_asking=True)
    if turn.is_over and not (found.present and found.says_busy):
        is_at_prompt = found.waits_for_user or (found.present and is_interactive)
        return (
            Driver(pid=found.pid, terminal=found.terminal, pane=found.pane, waits_for_user=True)
            if is_at_prompt
            else NOBODY
        )
    return found._replace(writing=turn.may_go_on and not turn.is_over) if found.present else found
