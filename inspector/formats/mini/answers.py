"""Reads a model's answer from a message, which holds a response of the Chat API or is one of the Responses API."""

import re
from collections.abc import Iterator

from inspector.plugin import AttemptEnded, Content, Event, Kind, Response, Tokens, ToolAsked, Usage
from inspector.plugin.fields import Json, amount, count, flatten, obj, objects, text, word

_FENCED = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)


def commands_in(message: Json) -> dict[str, str]:
    """Return each command by its tool call's id. Version 1 runs the only one that is fenced in the text."""
    extra = obj(message.get("extra"))
    if "actions" in extra or message.get("role") != "assistant":
        actions = enumerate(objects(extra.get("actions")))
        return {text(each.get("tool_call_id")) or f"action_{at}": text(each.get("command")) for at, each in actions}
    fenced = _FENCED.findall(flatten(message.get("content")))
    return {"action_0": fenced[0].strip()} if len(fenced) == 1 else {}


def answer_in(message: Json, commands: dict[str, str], model: str | None) -> Iterator[Event]:
    extra = obj(message.get("extra"))
    response = message if message.get("object") == "response" else obj(extra.get("response"))
    choice = next(iter(objects(response.get("choices"))), {})
    said = message if message.get("role") == "assistant" else obj(choice.get("message"))
    identity = word(response.get("id")) and f"{response['id']} {extra.get('timestamp') or message.get('timestamp')}"
    yield Response(model=word(response.get("model")) or model, identity=identity)
    if thought := text(said.get("reasoning_content")):
        yield Content(Kind.THINKING, thought)
    written = [each for each in objects(response.get("output")) if each.get("type") == "message"] or [said]
    yield from (Content(Kind.TEXT, words) for each in written if (words := flatten(each.get("content"))))
    yield from (ToolAsked(own, "bash", {"command": command}) for own, command in commands.items())
    yield Usage(_tokens_in(obj(response.get("usage"))), usd=amount(extra.get("cost")))
    yield AttemptEnded(word(choice.get("finish_reason") or obj(response.get("incomplete_details")).get("reason")))


def _tokens_in(usage: Json) -> Tokens:
    details = obj(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    prompt, output = (
        usage.get("prompt_tokens", usage.get("input_tokens")),
        usage.get("completion_tokens", usage.get("output_tokens")),
    )
    return Tokens(*map(count, (prompt, output, details.get("cached_tokens"), usage.get("cache_creation_input_tokens"))))
