"""Writes Harbor's trials, in the shapes of its own models."""

import json

from tests.support.reading import backdate

AT = "2026-11-03T10:{:02}:{:02}Z"


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))
    return backdate(path)


def call(tool=None, output="ok", said="Working.", **fields):
    step = {"source": "agent", "message": said, "metrics": {"prompt_tokens": 900, "completion_tokens": 60}}
    if tool:
        step["tool_calls"] = [{"tool_call_id": "c1", "function_name": tool, "arguments": {"keystrokes": "ls"}}]
        step |= {"observation": {"results": [{"content": output}]}} if output else {}
    return step | fields


WORKS, DONE = call("bash_command"), call("mark_task_complete")


def trajectory(*steps, **fields):
    steps = [{"source": "user", "message": "Count the lines"}, *steps]
    numbered = [
        {"step_id": n + 1, "timestamp": AT.format(*divmod(n % 3600, 60)), **each} for n, each in enumerate(steps)
    ]
    agent = {"name": "terminus-2", "version": "2.0.0", "model_name": "openai/gpt-4o"}
    return {"schema_version": "ATIF-v1.8", "session_id": "s1", "agent": agent, "steps": numbered, **fields}


def result(name, exception=None, reward=None, **fields):
    error = exception and {"exception_type": exception, "exception_message": "It broke", "occurred_at": AT.format(9, 0)}
    grade = None if reward is None else {"rewards": {"reward": reward}}
    return {
        "task_name": name.partition("__")[0],
        "trial_name": name,
        "exception_info": error,
        "verifier_result": grade,
        **fields,
    }


def trial(job, name, steps, exception=None, reward=None, **fields):
    """With no `steps` there is no trajectory."""
    if steps is not None:
        write(job / name / "agent" / "trajectory.json", trajectory(*steps))
    write(job / name / "result.json", result(name, exception, reward, **fields))
    return job / name
