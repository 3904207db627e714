"""When a call is owed.

A killed call often leaves no record. So a call that is owed at the end of a file is a step, in flight or killed, and
one that is still owed when the driver moves on was killed for good.
"""

from enum import StrEnum, auto


class Turn(StrEnum):
    """How a conversation's current turn stands."""

    OVER = auto()
    UNDER_WAY = auto()
    OWES_FOR_PROMPT = auto()
    OWES_FOR_RESULTS = auto()


class Cue(StrEnum):
    """What can move a turn on."""

    PROMPT = auto()
    LAST_RESULT = auto()
    MODEL_ACTIVITY = auto()
    TURN_START = auto()
    TURN_END = auto()


_OVER, _UNDER_WAY, _FOR_PROMPT, _FOR_RESULTS = Turn
# fmt: off
_NEXT = {
    # From:              OVER         UNDER_WAY     OWES_FOR_PROMPT  OWES_FOR_RESULTS
    Cue.PROMPT:         (_FOR_PROMPT, _FOR_PROMPT,  _FOR_PROMPT,     _FOR_PROMPT),
    Cue.LAST_RESULT:    (_OVER,       _FOR_RESULTS, _FOR_PROMPT,     _FOR_RESULTS),
    Cue.MODEL_ACTIVITY: (_UNDER_WAY,  _UNDER_WAY,   _UNDER_WAY,      _UNDER_WAY),
    Cue.TURN_START:     (_UNDER_WAY,  _UNDER_WAY,   _UNDER_WAY,      _UNDER_WAY),
    Cue.TURN_END:       (_OVER,       _OVER,        _OVER,           _OVER),
}
# fmt: on
NEXT_TURN = {cue: dict(zip(Turn, states, strict=True)) for cue, states in _NEXT.items()}
"""The state that each cue leads to, from each state."""
OWING = (_FOR_PROMPT, _FOR_RESULTS)
