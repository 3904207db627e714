"""yog-inspect: is an agent's run alive, how did each model call end, and what now?

The names in `__all__` are the public interface, with `inspector.plugin` and `inspector.testing` for plug-ins. Every
other submodule is private.
"""

from importlib import import_module

from inspector.version import __version__

_MODULES = (
    *("schema.steps", "schema.findings", "schema.row", "schema.totals", "schema.comparison"),
    *("model.vocabulary", "model.cost", "model.problem", "api"),
)
TYPE_CHECKING = False  # Importing `typing` takes 5 ms, during which Ctrl-C would print a traceback.
if TYPE_CHECKING:
    from inspector.api import (
        changes,
        classify,
        compare,
        error_groups,
        open_default_places,
        open_path,
        search,
        summary,
        timeline,
    )
    from inspector.model.cost import Basis, Cost
    from inspector.model.facts import Evidence
    from inspector.model.problem import InspectError
    from inspector.model.vocabulary import Cause, Ending, Framing, State, StopReason, Verdict
    from inspector.model.warning import WarningKind
    from inspector.schema.amounts import Limit, Tokens
    from inspector.schema.comparison import Comparison
    from inspector.schema.findings import Change, ErrorGroup, Interval, Match
    from inspector.schema.row import Context, Judgement, Question, Row, RunWarning
    from inspector.schema.steps import Conversation, Reading, Step, Tail, ToolCall
    from inspector.schema.totals import Totals
else:

    def __getattr__(name: str) -> object:
        """Import a name on its first use, so that the command does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"inspector.{each}") for each in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return list(__all__)


__all__ = [
    "Basis",
    "Cause",
    "Change",
    "Comparison",
    "Context",
    "Conversation",
    "Cost",
    "Ending",
    "ErrorGroup",
    "Evidence",
    "Framing",
    "InspectError",
    "Interval",
    "Judgement",
    "Limit",
    "Match",
    "Question",
    "Reading",
    "Row",
    "RunWarning",
    "State",
    "Step",
    "StopReason",
    "Tail",
    "Tokens",
    "ToolCall",
    "Totals",
    "Verdict",
    "WarningKind",
    "__version__",
    "changes",
    "classify",
    "compare",
    "error_groups",
    "open_default_places",
    "open_path",
    "search",
    "summary",
    "timeline",
]
