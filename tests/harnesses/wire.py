"""Replies as the events of Anthropic's Messages API, OpenAI's Responses and Chat APIs, and Google's Gemini API."""

import json
import time
import uuid

from tests.harnesses.script import COMMAND, GEMINI_MODEL, FileEdit, ToolCall

# Each harness's shell tool, by the name that it offers to the model.
SHELL_INPUTS = {
    "Bash": {"command": COMMAND},
    "bash": {"command": COMMAND, "description": "Run the job"},
    "run_shell_command": {"command": COMMAND, "description": "Run the job"},
    "shell": {"command": COMMAND},
    "exec_command": {"cmd": COMMAND, "yield_time_ms": 30_000},
    "run_commands": {"commands": [COMMAND]},
}
EDIT_INPUTS = {
    "editor": {"path": "notes.txt", "old_text": "old", "new_text": "new"},
    "edit": {"path": "notes.txt", "before": "old", "after": "new"},
    "bash": {"command": "sed -i s/old/new/ notes.txt"},
}
SUBMITS = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
# Each API has sent some of the reply by this event, and has not finished its first block.
EVENTS_BEFORE_HOLD = 3


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def tools_in(request):
    declared = (each for tool in request.get("tools", []) for each in tool.get("functionDeclarations", [tool]))
    return [each.get("function", each).get("name") for each in declared]


def shell_tool(request):
    """Return the name of the request's shell tool, or None for a side request such as one for a title."""
    return next((name for name in tools_in(request) if name in SHELL_INPUTS), None)


def error_body(error):
    return {"type": "error", "error": {"type": error.kind, "message": error.message}}


def messages_events(request, reply):
    if isinstance(reply, ToolCall):
        name = reply.other_tool or shell_tool(request)
        block = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(SHELL_INPUTS.get(name, {}))}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply.text}
        reason = "end_turn"
    usage = {"input_tokens": reply.prompt_tokens, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
    message = {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": usage | {"output_tokens": 1},
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": reason, "stop_sequence": None},
            "usage": usage | {"output_tokens": reply.output_tokens},
        },
        {"type": "message_stop"},
    ]


def responses_events(request, reply):
    if isinstance(reply, ToolCall):
        name = shell_tool(request)
        text = json.dumps(SHELL_INPUTS[name])
        begun = {"type": "function_call", "id": new_id("fc"), "call_id": new_id("call"), "name": name, "arguments": ""}
        item = begun | {"arguments": text}
        delta_type = "response.function_call_arguments.delta"
    else:
        text = reply.text
        begun = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": []}
        item = begun | {"content": [{"type": "output_text", "text": text}]}
        delta_type = "response.output_text.delta"
    response = {"id": new_id("resp"), "model": request["model"]}
    usage = {
        "input_tokens": reply.prompt_tokens,
        "output_tokens": reply.output_tokens,
        "total_tokens": reply.prompt_tokens + reply.output_tokens,
    }
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": begun},
        {"type": delta_type, "output_index": 0, "item_id": item["id"], "delta": text},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response | {"status": "completed", "usage": usage}},
    ]


def gemini_events(request, reply):
    if isinstance(reply, ToolCall):
        name = shell_tool(request)
        parts = [{"functionCall": {"name": name, "args": SHELL_INPUTS[name]}}]
    else:
        parts = [{"text": character} for character in reply.text]
    chunks = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    chunks[-1]["usageMetadata"] = {
        "promptTokenCount": reply.prompt_tokens,
        "candidatesTokenCount": reply.output_tokens,
        "totalTokenCount": reply.prompt_tokens + reply.output_tokens,
    }
    return chunks


def chat_tool(request, reply):
    """Return the name and the input of the tool that a reply calls, if it calls one."""
    offered = tools_in(request)
    if isinstance(reply, FileEdit):
        return next((name, given) for name, given in EDIT_INPUTS.items() if name in offered)
    if isinstance(reply, ToolCall):
        return shell_tool(request), SHELL_INPUTS[shell_tool(request)]
    if "submit_and_exit" in offered:
        return "submit_and_exit", {"summary": f"{reply.text} Nothing is left to do.", "verified": True}
    return ("bash", {"command": SUBMITS}) if offered and SUBMITS in json.dumps(request["messages"]) else None


def chat_events(request, reply):
    """A request that is not streamed gets one event, which is the whole answer."""
    message, reason = {"role": "assistant", "content": getattr(reply, "text", "Working.")}, "stop"
    if tool := chat_tool(request, reply):
        function = {"name": tool[0], "arguments": json.dumps(tool[1])}
        message["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]
        reason = "tool_calls"
    usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.output_tokens}
    usage["total_tokens"] = sum(usage.values())
    common = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": request["model"]}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return [common | {"object": "chat.completion", "choices": [choice], "usage": usage}]
    common["object"] = "chat.completion.chunk"
    deltas = [{"role": "assistant"}, *({"content": each} for each in message["content"])]
    deltas += [{"tool_calls": message["tool_calls"]}] if tool else []
    chunks = [common | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    return [*chunks, common | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}]


def framed(event):
    """Return a server-sent event. Gemini's have no name."""
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


EVENTS_BY_PATH = {
    "/v1/messages": messages_events,
    "/v1/chat/completions": chat_events,
    "/v1/responses": responses_events,
    f"/v1beta/models/{GEMINI_MODEL}:streamGenerateContent": gemini_events,
}
