"""The diff that an edit's result records."""

import re

from inspector.plugin.fields import Json, hunks_of, text

_NUMBERED = re.compile(r"([ +-]) *([0-9]{1,9}) (.*)")


def diff_in(details: Json) -> str | None:
    return hunks_of(details.get("patch")) or "\n".join(_numbered_hunks(text(details.get("diff")))) or None


def _numbered_hunks(diff: str) -> list[str]:
    """Older versions number each line, and put dots between the hunks."""
    groups: list[list[re.Match[str]]] = [[]]
    for line in diff.split("\n"):
        if numbered := _NUMBERED.fullmatch(line):
            groups[-1].append(numbered)
        else:
            groups.append([])
    hunks: list[str] = []
    gained = 0
    for lines in groups:
        signs = [line[1] for line in lines]
        # Some versions misnumber the lines before a change, so the first changed line tells where the hunk is.
        first = next((at for at, sign in enumerate(signs) if sign != " "), None)
        if first is not None:
            start = int(lines[first][2]) - first - (gained if signs[first] == "+" else 0)
            old, new = len(signs) - signs.count("+"), len(signs) - signs.count("-")
            hunks += (f"@@ -{start},{old} +{start + gained},{new} @@", *(line[1] + line[3] for line in lines))
            gained += new - old
    return hunks
