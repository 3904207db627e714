"""Folds providers' errors and failed tools by their telling line."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from inspector.model.error import error_brief
from inspector.schema.amounts import moment_of
from inspector.schema.findings import ErrorGroup, Errors, Example, FailedTool, StepError

_COMPARED = 400
_VARYING = re.compile(
    r"""(?ix)
    # A code names the error, so it stays.
    (?P<code> \b (?:status|code|http(?:/[0-9.]+)?|errno|signal|error) [\s"':=]{1,4} [0-9]{1,3} \b )
    # A temporary path. Its last part may be made up too.
    | (?<![\w.]) (?:/private)? /(?:tmp|var/tmp|var/folders|dev/shm) / [^\s"'`:,)]* | \b tmp[a-z0-9_]{6,8} \b
    # An id: a uuid, a hash, or a long word with digits inside it or with a prefix such as req_.
    | \b [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} \b | \b 0x[0-9a-f]+ \b | \b (?=[a-f]*[0-9]) [0-9a-f]{7,} \b
    | \b (?:req|msg|toolu|call|resp|ses|org|chatcmpl) [_-] (?=[a-z_]*[0-9]) \w+ | \b (?=\w{12}) (?:[a-z]+[0-9]+){3}\w*
    # A time, or a number with its unit.
    | \b [0-9]+ (?:[.,:Thm-][0-9]+)* [a-z]{0,3} \b
    """
)


@lru_cache(maxsize=4096)
def pattern_of(message: str) -> str:
    return _VARYING.sub(lambda found: found["code"] or "#", " ".join(message[:_COMPARED].split()))


def error_groups(found: Errors) -> tuple[ErrorGroup, ...]:
    """The commonest come first. `found` has its tools."""
    alike: dict[object, list[StepError | FailedTool]] = defaultdict(list)
    for error in found.errors:
        alike[error.status, pattern_of(error.message)].append(error)
    for tool in found.tools or ():
        alike[pattern_of(tool.message) or tool.tool].append(tool)
    groups = map(_group_of, alike.values())
    return tuple(sorted(groups, key=lambda each: (each.count, moment_of(each.last_at) or 0.0), reverse=True))


def _group_of(alike: Sequence[StepError | FailedTool]) -> ErrorGroup:
    ordered = sorted(alike, key=lambda each: moment_of(each.at) or 0.0)
    newest = ordered[-1]
    return ErrorGroup(
        message=error_brief(newest.status if isinstance(newest, StepError) else None, newest.message),
        tools=tuple(dict.fromkeys(each.tool for each in alike if isinstance(each, FailedTool))),
        count=len(alike),
        conversations=len({(each.host, each.path, each.conversation) for each in alike}),
        projects=tuple(project for project, _ in Counter(each.project for each in alike).most_common()),
        first_at=next((each.at for each in ordered if each.at), None),
        last_at=newest.at,
        example=Example(
            conversation=newest.conversation,
            project=newest.project,
            host=newest.host,
            at=newest.at,
            path=newest.path,
            step=newest.step,
        ),
    )
