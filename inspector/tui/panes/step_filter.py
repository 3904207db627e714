"""Narrows the steps and the transcript to failed tools or to writes."""

from collections.abc import Sequence
from enum import StrEnum

from inspector.model.detail import Entry
from inspector.model.step import Step
from inspector.model.tool import ToolState
from inspector.model.vocabulary import Role

_WENT_WRONG = (ToolState.FAILED, ToolState.DECLINED, ToolState.UNANSWERED)


class StepFilter(StrEnum):
    ALL = ""
    FAILED_TOOLS = "failed tools"
    WRITES = "writes"

    def keeps(self, step: Step) -> bool:
        if self is StepFilter.WRITES:
            return any(tool.writes for tool in step.tail.tools)
        return self is StepFilter.ALL or any(tool.state in _WENT_WRONG for tool in step.tail.tools)

    def entries(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        """Keep the prompts, and each such tool's call and result."""
        if self is StepFilter.ALL:
            return entries
        is_write = self is StepFilter.WRITES
        kept = {
            (each.step, each.tool_id)
            for each in entries
            if each.tool_id and (each.edits if is_write else each.alarming)
        }
        return [each for each in entries if each.role is Role.PROMPT or (each.step, each.tool_id) in kept]
