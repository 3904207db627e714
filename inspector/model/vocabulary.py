"""The words that the screen, the commands, the JSON and the docs share."""

from enum import Enum, StrEnum, auto
from functools import lru_cache


class GrowingVocabulary(StrEnum):
    """Words to which later releases add. One that a newer release on another machine sends is kept as it is."""

    @classmethod
    def _missing_(cls, value: object) -> "GrowingVocabulary":
        word = str.__new__(cls, value)
        word._name_ = word._value_ = str(value)
        return word


class Framing(StrEnum):
    """Did the stream close cleanly?"""

    COMPLETE = auto()
    FAILED = auto()
    KILLED = auto()
    IN_FLIGHT = auto()


class Ending(StrEnum):
    """What ended the turn?"""

    OWN_TERMS = auto()
    OUTPUT_LIMIT = auto()
    UNREAD = auto()


class StopReason(StrEnum):
    """The provider's word for why it stopped, normalised. `silent` is a word that we do not know."""

    END_TURN = auto()
    MAX_TOKENS = auto()
    PAUSE_TURN = auto()
    STOP_SEQUENCE = auto()
    TOOL_USE = auto()
    REFUSAL = auto()
    SILENT = auto()


class State(StrEnum):
    """Is a driver there, and if not, was the newest step whole?"""

    IN_FLIGHT = auto()
    LIVE = auto()
    QUIESCENT = auto()
    STOPPED = auto()


class Verdict(StrEnum):
    """How a conversation stands, worst first."""

    FAILED = auto()
    KILLED = auto()
    EMPTY = auto()
    INCOMPLETE = auto()
    WAITING = auto()
    RUNNING = auto()
    FINISHED = auto()


class Cause(GrowingVocabulary):
    """Why a conversation has its verdict."""

    STALLED = auto()
    STREAMING = auto()
    RETRYING = auto()
    IN_TOOL = auto()
    BETWEEN_STEPS = auto()
    STARTING = auto()
    NO_CALLS = auto()
    BY_OPERATOR = auto()
    AUTH = auto()
    RATE_LIMIT = auto()
    BAD_REQUEST = auto()
    PROVIDER = auto()
    TRANSPORT = auto()
    OTHER = auto()
    NO_RESPONSE = auto()
    MID_CALL = auto()
    OUTPUT_LIMIT = auto()
    APPROVAL = auto()
    QUESTION = auto()
    BUDGET = auto()
    UNDELIVERED_MAIL = auto()
    UNANSWERED_MESSAGE = auto()
    REFUSAL = auto()
    PAUSED = auto()
    NO_ANSWER = auto()
    ENVIRONMENT = auto()
    VERIFIER = auto()


class Role(Enum):
    """What an entry of a transcript is."""

    PROMPT = auto()
    TEXT = auto()
    THINKING = auto()
    TOOL_CALL = auto()
    TOOL_RESULT = auto()
    CHILD_RESULT = auto()
    UNDELIVERED = auto()
    GAP = auto()
    NOTE = auto()


EXIT_CODES = {
    Verdict.FAILED: 1,
    Verdict.KILLED: 3,
    Verdict.EMPTY: 4,
    Verdict.INCOMPLETE: 5,
    Verdict.WAITING: 6,
    Verdict.RUNNING: 7,
    Verdict.FINISHED: 0,
}
EXIT_USAGE = 2
EXIT_GATE = 8
EXIT_BUG = 70

_STOP_WORDS = {
    "endturn": StopReason.END_TURN,
    "stop": StopReason.END_TURN,
    "maxtokens": StopReason.MAX_TOKENS,
    "length": StopReason.MAX_TOKENS,
    "maxoutputtokens": StopReason.MAX_TOKENS,
    "modelcontextwindowexceeded": StopReason.MAX_TOKENS,
    "tooluse": StopReason.TOOL_USE,
    "toolcalls": StopReason.TOOL_USE,
    "pauseturn": StopReason.PAUSE_TURN,
    "pause": StopReason.PAUSE_TURN,
    "refusal": StopReason.REFUSAL,
    "contentfilter": StopReason.REFUSAL,
    "stopsequence": StopReason.STOP_SEQUENCE,
}


@lru_cache(maxsize=64)
def stop_reason_of(word: str | None) -> StopReason | None:
    if word is None:
        return None
    return _STOP_WORDS.get(word.strip().lower().replace("-", "").replace("_", ""), StopReason.SILENT)


STOP_REASON_KEYS = {
    "endTurn": StopReason.END_TURN,
    "maxTokens": StopReason.MAX_TOKENS,
    "pauseTurn": StopReason.PAUSE_TURN,
    "stopSequence": StopReason.STOP_SEQUENCE,
    "toolUse": StopReason.TOOL_USE,
    "refusal": StopReason.REFUSAL,
    "silent": StopReason.SILENT,
    "none": None,
}
"""How a summary's JSON spells them."""
