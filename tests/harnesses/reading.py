"""What yog-inspect says of a path, and how that differs from what is expected."""

import json
import subprocess
import time

# A harness writes a little after it acts, so a reading has this long to come right.
SECONDS_TO_AGREE = 8


def read(program, path, env):
    """Return the facts that `check`, `steps` and `changes` print, in one flat dictionary."""
    facts = {}
    for command in ("steps", "check"):
        words = [program, command, path, "--json"]
        done = subprocess.run(words, cwd=env["HOME"], env=env, capture_output=True, text=True, timeout=60, check=False)
        conversations = json.loads(done.stdout)["conversations"] if done.stdout else []
        if len(conversations) != 1:
            return {"problem": f"{command} found {len(conversations)} conversations. {done.stderr.strip()}"}
        facts |= conversations[0] | {"exit code": done.returncode}
    words = [program, "changes", path, "--json"]
    done = subprocess.run(words, cwd=env["HOME"], env=env, capture_output=True, text=True, timeout=60, check=False)
    changes = json.loads(done.stdout)
    facts["edits"] = [(each["state"], each["added"], each["removed"]) for each in changes["changes"]]
    facts["commands"], steps = changes["shell_commands"], facts["steps"]
    for number, step in enumerate(steps, 1):
        facts |= {f"step {number} {key}": value for key, value in (step | (step["tokens"] or {})).items()}
    return facts | {"steps": len(steps)}


def compare(facts, expected):
    if "problem" in facts:
        return [facts["problem"]]
    return [
        f"{key} is {facts.get(key)!r}, not {value!r}"
        for key, value in expected.items()
        if facts.get(key) != value and not is_lower_bound(facts, key, value)
    ]


def is_lower_bound(facts, key, value):
    """Say whether the fact is a count of attempts that admits to missing some."""
    return key.endswith(" attempts") and facts.get(f"{key}_exact") is False and facts[key] <= value


def differences(program, path, env, expected):
    """Read until the reading is as expected or the deadline passes, and return the differences that remain."""
    deadline = time.monotonic() + SECONDS_TO_AGREE
    while (found := compare(read(program, path, env), expected)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return found
