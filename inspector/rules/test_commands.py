"""Recognises a shell command that runs tests."""

import re

from inspector.model.tool import Tool

_LAUNCHERS = (
    r"\w+=\S*|time|env|nice|sudo|xvfb-run|timeout \S+|npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch|coverage) run"
    r"|(?:pnpm|bundle|npm) exec|yarn|pnpm|(?:\S*/)?python[0-9.]*|--?[\w-]+(?:=\S*)?"
)
_RUNNERS = (
    r"py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|manage\.py test|node --test|cargo nextest"
    r"|(?:go|cargo|dotnet|mix|deno|swift|playwright|rake|rails|bazel|flutter|dart|sbt|zig build) test"
    r"|(?:npm|pnpm|yarn|bun)(?: run)? test(?::[\w:-]+)?"
    r"|(?:make|just|mvnw?|gradlew?)(?: \S+){0,6}? (?:tests?|verify)|make check"
)
_TEST = re.compile(rf"(?:^|[;&|(]) *(?:(?:{_LAUNCHERS}) +){{0,8}}(?:[\w./-]*/)?(?:{_RUNNERS})(?=$|[ ;&|)])")
_THROUGH_A_SHELL = re.compile(r"""(?:\S*/)?(?:ba|z)?sh"?,? ?"?-l?c"?,? ?["']((?:[^\\]|\\.)*?)(?:["']\]|["']?$)""")
_QUOTED = re.compile(r""""[^"]*"?|'[^']*'?""")
_HIDES_ITS_CODE = re.compile(r"[;|] *\S")


def tests_failed_in(tool: Tool) -> bool | None:
    """Return None if the tool ran no tests. Where a later command gave the exit code, no failure is known."""
    if not tool.is_shell:
        return None
    wrapped = _THROUGH_A_SHELL.search(tool.input if '":[' in tool.input.replace(" ", "") else tool.argument)
    command = _QUOTED.sub("_", wrapped[1] if wrapped else tool.argument.replace("\n", ";")).strip()
    *_, last = None, *_TEST.finditer(command)
    return last and tool.has_failed and not _HIDES_ITS_CODE.search(command, last.end())
