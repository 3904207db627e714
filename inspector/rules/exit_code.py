"""Which conversations count towards an exit code, and which code they make."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from inspector.model.judged.standing import Standing
from inspector.model.vocabulary import EXIT_CODES, EXIT_USAGE, Verdict

_S = TypeVar("_S", bound=Standing)


def counted(chosen: Sequence[_S], *, strict: bool = False) -> list[_S]:
    """Return the conversations whose verdicts make the exit code. Housekeeping counts only if nothing else does."""
    keys = {each.key for each in chosen}
    untold = [each for each in chosen if strict or each.parent_key not in keys or each.running or not each.parent_told]
    tops = [each for each in untold if each.parent_key not in keys]
    return [each for each in untold if strict or each.running or not each.housekeeping] or tops


def worst(conversations: Iterable[Standing]) -> Verdict:
    """With no conversation at all, nothing came from a model."""
    verdicts = {each.verdict for each in conversations}
    return next((verdict for verdict in Verdict if verdict in verdicts), Verdict.EMPTY)


def exit_code(chosen: Sequence[Standing], *, strict: bool = False, has_problems: bool = False) -> int:
    """What could not be read may have failed, so it is no success, and no proof that there was no output."""
    code = EXIT_CODES[worst(counted(chosen, strict=strict))]
    return EXIT_USAGE if has_problems and not (chosen and code) else code
