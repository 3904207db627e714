"""The answer of `status`."""

from dataclasses import dataclass

from inspector.model.cost import Cost


@dataclass(frozen=True, kw_only=True)
class Status:
    need_you: int
    running: int
    cost: Cost
    """Today's."""
    names: tuple[str, ...]
    """Of the first that need you."""
    is_whole: bool
    """False if time ran out, or something could not be read, so that the numbers may be too low."""
