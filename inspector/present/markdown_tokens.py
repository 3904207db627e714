"""Parses a model's Markdown so that laying it out loses none of the model's words or signs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

_WORD = re.compile(r"[^\W_]+")
_BEFORE_EMPHASIS = re.compile(r"""(?:\A|[\s(\["'“‘—–])\Z""")
_AFTER_EMPHASIS = re.compile(r"""\Z|[\s)\]"'”’—–]|[.,:;!?](?![\w*/])""")
_EMPHASIS = ("em", "strong", "s")


def whole_tokens(parser: MarkdownIt, text: str) -> list[Token] | None:
    """Return None if the text is better shown as it was written, as when a table's row has more cells than its head."""
    tokens = parser.parse(text)
    for token in tokens:
        if token.children:
            _keep_signs(token.children)
    kept = Counter(_WORD.findall(" ".join(_texts(tokens))))
    return tokens if Counter(_WORD.findall(text)) <= kept and _lists_count_on(tokens) else None


def _texts(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _texts(token.children)
        else:  # The information is a list item's number or a fence's language.
            yield from (token.content, token.info.strip().partition(" ")[0], str(token.attrs.get("href", "")))


def _lists_count_on(tokens: Sequence[Token]) -> bool:
    """A list is numbered afresh from its first number, which would change any other numbers than those or all ones."""
    last: dict[int, int] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            number, before = int(token.info), last.get(token.level)
            if before is not None and number != before + 1 and not number == before == 1:
                return False
            last[token.level] = number
    return True


def _keep_signs(tokens: list[Token]) -> None:
    """A sign that does not stand apart is more often code, as in `*.pyc`, `2*3*4` and `__init__.py`."""
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.tag in _EMPHASIS and token.nesting > 0:
            opened.append(at)
        elif token.tag in _EMPHASIS and not _stands_apart(tokens, start := opened.pop(), at):
            tokens[start], tokens[at] = (Token("text", "", 0, content=token.markup) for _ in range(2))


def _stands_apart(tokens: Sequence[Token], start: int, end: int) -> bool:
    before, first, last, after = (
        tokens[at].content if 0 <= at < len(tokens) and tokens[at].type == "text" else ""
        for at in (start - 1, start + 1, end - 1, end + 1)
    )
    is_code = "_" in tokens[start].markup or first.startswith((".", "/", ",")) or last.endswith("/")
    return not is_code and bool(_BEFORE_EMPHASIS.search(before[-1:]) and _AFTER_EMPHASIS.match(after))
