"""Makes text fit for a span, and writes prompts and outputs as the GenAI conventions' messages."""

import json
from collections.abc import Iterator

from inspector.export.html.cutting import excerpt
from inspector.export.redaction.secrets import Redactor
from inspector.model.detail import Detail, Result, shown_blocks
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.vocabulary import Role, StopReason
from inspector.present.text import safe, without_spelled_csi
from inspector.system.json_values import Json, parse

LONGEST_CONTENT = 32_000
_LONGEST_LABEL = 1_000
_FINISH_REASONS = {
    StopReason.END_TURN: "stop",
    StopReason.STOP_SEQUENCE: "stop",
    StopReason.MAX_TOKENS: "length",
    StopReason.TOOL_USE: "tool_call",
    StopReason.REFUSAL: "content_filter",
}


class SpanText:
    """Replaces secrets, then cuts, then sanitises. Every string in a span passes through here."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._labels: dict[str, str] = {}

    def label(self, text: str) -> str:
        """Prepare a name, an id or a message. Most of these come again and again, so they are remembered."""
        if text not in self._labels:
            self._labels[text] = self._prepared(without_spelled_csi(text), _LONGEST_LABEL)
        return self._labels[text]

    def call_content(self, step: Step, detail: Detail) -> dict[str, str]:
        """Return what was new in a call's request, and what the model answered."""
        given = [self._input(each.role, each.text, each.tool_id) for each in detail.inputs if each.text]
        content = {"gen_ai.input.messages": given}
        if parts := list(self._output_parts(step, detail)):
            reason = _FINISH_REASONS.get(step.stop_reason) if step.stop_reason else None
            reason = reason or self.label(step.raw_stop_reason or ("error" if step.error else "unknown"))
            content["gen_ai.output.messages"] = [{"role": "assistant", "parts": parts, "finish_reason": reason}]
        return {name: _encoded(messages) for name, messages in content.items() if messages}

    def tool_content(self, result: Result) -> dict[str, str]:
        arguments = self._arguments(result.input)
        content = {
            "gen_ai.tool.call.arguments": arguments if isinstance(arguments, str) else _encoded(arguments),
            "gen_ai.tool.call.result": self._prepared(result.all_output),
        }
        return {name: text for name, text in content.items() if text}

    def _input(self, role: Role, text: str, tool_id: str) -> Json:
        if role is Role.TOOL_RESULT:
            part = {"type": "tool_call_response", "id": self.label(tool_id), "response": self._prepared(text)}
            return {"role": "tool", "parts": [part]}
        sender = "system" if role in (Role.GAP, Role.NOTE) else "user"
        return {"role": sender, "parts": [{"type": "text", "content": self._prepared(text)}]}

    def _output_parts(self, step: Step, detail: Detail) -> Iterator[Json]:
        results = dict(detail.results)
        for block in shown_blocks(step, detail):
            if block.kind is Kind.TOOL:
                arguments = self._arguments(results.get(block.tool_id, Result()).input or block.text)
                names = {"id": self.label(block.tool_id), "name": self.label(block.name)}
                yield {"type": "tool_call", **names, "arguments": arguments}
            elif block.text and block.kind in (Kind.TEXT, Kind.THINKING):
                kind = "text" if block.kind is Kind.TEXT else "reasoning"
                yield {"type": kind, "content": self._prepared(block.text)}

    def _arguments(self, text: str) -> Json | str:
        """Return a tool's arguments as an object, or as text if they were cut or are not one."""
        text = self._redactor(text)
        arguments = parse(text.encode(errors="replace"))
        if type(arguments) is dict:
            redacted: Json = self._redactor.json(arguments)  # An escape may have hidden a secret until now.
            text = _encoded(redacted)
            if len(text) <= LONGEST_CONTENT:
                return redacted
        return _shortened(text, LONGEST_CONTENT)

    def _prepared(self, text: str, limit: int = LONGEST_CONTENT) -> str:
        return _shortened(self._redactor(text), limit)


def _shortened(text: str, limit: int) -> str:
    kept = excerpt(text, limit)
    return safe(f"{kept.start}{kept.mark}{kept.end}" if kept.left_out else text)


def _encoded(value: object) -> str:
    """Encode JSON, with an escape for any character that the sanitiser would have spelled out."""
    text = json.dumps(value, ensure_ascii=False)
    return text if safe(text) == text else json.dumps(value)
