"""The right reading at each moment of a scenario.

Every value follows from what was done to the run. A fact that a record cannot hold is left out.
"""

from tests.harnesses.script import PROMPT, Answer, ToolCall


def conversation(record, verdict, exit_code):
    facts = {"verdict": verdict, "exit code": exit_code, "skipped_records": {}}
    if record.has_prompt:
        facts["name"] = PROMPT
    return facts


def step(number, **facts):
    return {f"step {number} {key}": value for key, value in facts.items()}


def complete_step(record, number, reply, attempts):
    facts = step(number, framing="complete", attempts=attempts)
    if record.has_tokens:
        facts |= step(number, prompt=reply.prompt_tokens, output=reply.output_tokens)
    if record.has_stop_reasons:
        facts |= step(
            number, stop_reason="tool_use" if isinstance(reply, ToolCall) or record.ends_on_a_tool else "end_turn"
        )
    return facts


def after_tool_call(record, framing):
    """Return the steps of a run whose second call has this framing. Without calls, the turn is the only step."""
    if not record.has_calls:
        return {"steps": 1} | step(1, framing=framing)
    return {"steps": 2} | complete_step(record, 1, ToolCall(), attempts=1) | step(2, framing=framing)


def in_tool(record):
    if not record.has_anything_before_a_result:
        return {}
    facts = conversation(record, "running", 7) | {"steps": 1}
    if record.has_running_tools and record.has_calls_before_their_results:
        facts["cause"] = "in_tool"
    return facts


def in_second_call(record):
    return conversation(record, "running", 7) | {"state": "in_flight"} | after_tool_call(record, "in_flight")


def finished(record, attempts):
    facts = conversation(record, "finished", 0) | {"cause": None, "state": "quiescent", "certain": True}
    facts |= after_tool_call(record, "complete")
    if record.has_calls:
        return facts | complete_step(record, 2, Answer(), attempts)
    replies = ToolCall(), Answer()
    prompt, output = sum(reply.prompt_tokens for reply in replies), sum(reply.output_tokens for reply in replies)
    return facts | step(1, prompt=prompt, output=output)


def failed_auth(record, attempts):
    if not record.has_errors:
        return conversation(record, "killed", 3) | {"certain": False} | after_tool_call(record, "killed")
    facts = conversation(record, "failed", 1) | {"state": "stopped", "certain": True}
    if record.has_statuses:
        facts["cause"] = "auth"
    facts |= after_tool_call(record, "failed")
    if record.has_calls:
        facts |= step(2, attempts=attempts)
    return facts


def killed_in_tool(record):
    if not record.has_anything_before_a_result:
        return {}
    facts = conversation(record, "killed", 3) | {"steps": 1}
    if record.has_running_tools and record.has_calls_before_their_results:
        facts["cause"] = "in_tool"
    return facts


def killed_in_call(record):
    return conversation(record, "killed", 3) | {"cause": "mid_call"} | after_tool_call(record, "killed")


def failed_for_good(record):
    return conversation(record, "failed", 1) | after_tool_call(record, "failed") | {"certain": True}


def edited(record, has_a_tool_for_it):
    changes = {"edits": [("ok", 1, 1)]} if has_a_tool_for_it else {"edits": [], "commands": 2}
    return conversation(record, "finished", 0) | {"steps": 2} | changes


def undone(record, steps):
    facts = conversation(record, "finished", 0) | {"steps": len(steps), "certain": True}
    for number, letter in enumerate(steps, 1):
        facts |= step(number, undone=letter == "u", framing="complete")
    return facts | step(3, output=Answer().output_tokens)
