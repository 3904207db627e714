"""Something that went wrong in a run, whatever its verdict."""

from enum import auto
from typing import final

from inspector.model.facts import Evidence
from inspector.model.frozen import Stored
from inspector.model.vocabulary import GrowingVocabulary


class WarningKind(GrowingVocabulary):
    LOOP = auto()
    TOOLS_DENIED = auto()
    TOOL_CALL_AS_TEXT = auto()
    CHILDREN_UNFINISHED = auto()
    CONTEXT_NEARLY_FULL = auto()
    LIMIT_NEAR = auto()
    REPEATED_FAILURE = auto()
    TESTS_FAILED = auto()
    NOT_GRADED = auto()


@final
class Sign(Stored, frozen=True):
    """A warning before it is put into words."""

    kind: WarningKind
    step: int | None
    evidence: Evidence | None
    count: int = 1
    """How often it happened."""
    subjects: tuple[str, ...] = ()
    """What it is about, such as a tool call or the names of children."""
    failed: bool = False
    """Whether the tool call that it is about went wrong."""
    is_current: bool = True
    """False once it is history: a later prompt has followed a loop, or a plan's window has reset."""
